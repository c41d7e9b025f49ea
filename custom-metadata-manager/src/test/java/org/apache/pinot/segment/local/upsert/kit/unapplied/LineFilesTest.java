package org.apache.pinot.segment.local.upsert.kit.unapplied;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LineFilesTest {
  private static final byte[] KILOBYTE = "x".repeat(1023).getBytes(StandardCharsets.UTF_8);
  @TempDir Path table;

  private LineFiles openAfter(int days) {
    return new LineFiles(
        table.resolve("kept"),
        "late",
        3 << 20,
        Duration.ofDays(14),
        Clock.offset(Clock.systemUTC(), Duration.ofDays(days)));
  }

  @Test
  void theOldestFilesGoWhenThereAreTooManyOrTheyAreTooOld() throws IOException {
    LineFiles files = openAfter(0);
    files.append(Collections.nCopies(5 * 1024, KILOBYTE));
    List<Path> written = files.files();

    assertThat(files.trim()).isEqualTo(2 * 1024);
    assertThat(files.files()).isEqualTo(written.subList(2, 5));
    assertThat(openAfter(14).trim()).isZero();
    assertThat(openAfter(16).trim()).isEqualTo(3 * 1024);
  }

  @Test
  void halfALineFromACrashSpoilsNoOther() throws IOException {
    LineFiles before = openAfter(0);
    before.append(List.of(KILOBYTE));
    Files.writeString(before.files().get(0), "half", StandardOpenOption.APPEND);
    LineFiles after = openAfter(-1);
    after.append(List.of(KILOBYTE));

    assertThat(after.files())
        .hasSize(2)
        .allSatisfy(file -> assertThat(LineFiles.linesOf(file)).containsExactly("x".repeat(1023)));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(table.resolve("kept"))))
        .isEqualTo("rwx------");
  }
}
