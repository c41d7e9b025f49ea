package org.apache.pinot.segment.local.upsert.kit.pinot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class AddedPartitionsTest {
  @Test
  void onlyAFirstSegmentThatCameLaterCounts() {
    assertThat(
            AddedPartitions.among(
                List.of(
                    "t__0__0__20260101T1000Z",
                    "t__0__1__20260102T1000Z",
                    "t__1__0__20260101T1000Z",
                    "t__2__0__20260101T1001Z",
                    "t__0__900__20200101T0000Z",
                    "t__1__901__1700000000000",
                    "backfill")))
        .containsExactly(2);
  }
}
