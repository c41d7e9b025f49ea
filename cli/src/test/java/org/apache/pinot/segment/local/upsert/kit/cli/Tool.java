package org.apache.pinot.segment.local.upsert.kit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;

/** One run of the command in this process. */
record Tool(int status, String out, String err) {
  static final Path ROOT = Path.of(System.getProperty("kit.root"));

  static Tool run(Object... args) {
    return runWith(InputStream.nullInputStream(), args);
  }

  static Tool runWith(String input, Object... args) {
    return runWith(new ByteArrayInputStream(input.getBytes(UTF_8)), args);
  }

  static Tool runWith(InputStream input, Object... args) {
    return runIn(input, Terminal.Output.FILE, Map.of(), args);
  }

  static Tool runIn(
      InputStream input, Terminal.Output output, Map<String, String> environment, Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        UpsertKit.run(
            new Terminal(
                input, new PrintWriter(out), new PrintWriter(err), output, false, environment),
            Arrays.stream(args).map(Object::toString).toArray(String[]::new));
    return new Tool(status, out.toString(), err.toString());
  }

  static Path example(String name) {
    return ROOT.resolve("examples").resolve(name);
  }

  List<String> lines() {
    return out.lines().toList();
  }
}
