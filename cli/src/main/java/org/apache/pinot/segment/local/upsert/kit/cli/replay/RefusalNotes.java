package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;

/** Names refused lines as they come, and sums up those that are alike but for their values. */
final class RefusalNotes {
  private static final int NAMED_OF_A_KIND = 3;
  private static final int MOST_KINDS = 100;
  private static final int LONGEST = 500;

  /** Values, but not the column's name, which follows one of these words. */
  private static final Pattern VALUES =
      Pattern.compile("(?<!column |column: )(?:\"[^\"]*\"|(?<=\\s)'[^']*')|\\d+");

  private static final class Kind {
    private final long firstLine;
    private long count;

    Kind(long firstLine) {
      this.firstLine = firstLine;
    }
  }

  private final Terminal terminal;
  private final Map<String, Kind> kinds = new LinkedHashMap<>();
  private long others;

  RefusalNotes(Terminal terminal) {
    this.terminal = terminal;
  }

  void add(long line, String refusal) {
    String reason = StringUtils.abbreviate(refusal, LONGEST);
    String shape = VALUES.matcher(reason).replaceAll("");
    if (kinds.size() == MOST_KINDS && !kinds.containsKey(shape)) {
      others++;
    } else if (++kinds.computeIfAbsent(shape, unused -> new Kind(line)).count <= NAMED_OF_A_KIND) {
      terminal.note("line " + line + ": " + reason);
    }
  }

  void sumUp() {
    kinds.values().stream()
        .filter(kind -> kind.count > NAMED_OF_A_KIND)
        .forEach(
            kind ->
                terminal.note(
                    Text.count(kind.count - NAMED_OF_A_KIND)
                        + " more refused like line "
                        + kind.firstLine));
    if (others > 0) {
      terminal.note(Text.count(others) + " more refused for other reasons");
    }
  }
}
