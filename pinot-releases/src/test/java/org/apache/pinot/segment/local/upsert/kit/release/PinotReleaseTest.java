package org.apache.pinot.segment.local.upsert.kit.release;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PinotReleaseTest {
  @ParameterizedTest
  @CsvSource({
    "1.5,V1_5",
    "1.5.1,V1_5",
    "1.5.x,V1_5",
    "1.6,V1_6",
    "1.6.0-SNAPSHOT,V1_6",
    "1.6.12+build.3,V1_6"
  })
  void aVersionBelongsToItsRelease(String version, PinotRelease release) {
    assertThat(PinotRelease.of(version)).contains(release);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.4.0", "1.7.0", "1.50.0", "115.0", "11.5.0", "UNKNOWN", ""})
  void noOtherIsSupported(String version) {
    assertThat(PinotRelease.of(version)).isEmpty();
  }
}
