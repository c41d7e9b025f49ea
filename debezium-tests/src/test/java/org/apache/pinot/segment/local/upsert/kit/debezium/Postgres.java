package org.apache.pinot.segment.local.upsert.kit.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A PostgreSQL of the test's own, on the loopback address. */
final class Postgres implements AutoCloseable {
  final int port;
  private final Path programs;
  private final Path data;

  Postgres(Path programs, Path directory) throws IOException {
    this.programs = programs;
    data = directory.resolve("postgres");
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
    run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync");
    String options =
        "-h localhost -k '' -c wal_level=logical -c fsync=off -c deadlock_timeout=20ms -p " + port;
    run("pg_ctl", "-w", "-l", directory.resolve("postgres.log").toString(), "-o", options, "start");
  }

  private void run(String program, String... arguments) throws IOException {
    // PostgreSQL refuses to run as root.
    List<String> command =
        new ArrayList<>(
            System.getProperty("user.name").equals("root")
                ? List.of("runuser", "-u", "nobody", "--")
                : List.of());
    command.addAll(List.of(programs.resolve(program).toString(), "-D", data.toString()));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command)
            .directory(data.getParent().toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://localhost:" + port + "/postgres", "postgres", "");
  }

  void execute(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The query's rows as a JSON array. */
  String rowsOf(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery("SELECT json_agg(found) FROM (" + sql + ") found")) {
      rows.next();
      return rows.getString(1);
    }
  }

  @Override
  public void close() throws IOException {
    run("pg_ctl", "-w", "-m", "immediate", "stop");
  }
}
