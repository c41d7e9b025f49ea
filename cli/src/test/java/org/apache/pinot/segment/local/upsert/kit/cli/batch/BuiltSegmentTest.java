package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Range;
import org.apache.pinot.common.utils.SegmentUtils;
import org.junit.jupiter.api.Test;

class BuiltSegmentTest {
  @Test
  void aNameTellsItsOwnJobWhichKeysAreDone() {
    Job job = Job.of("backfill", Job.idOf("events"));
    Range<Long> words = Range.closedOpen(Words.of(3, 17), Words.of(4, 0));

    String name = BuiltSegment.nameOf(job, "order_events", words);

    assertThat(BuiltSegment.wordsOf(name, job.id())).contains(words);
    assertThat(BuiltSegment.wordsOf(name, Job.idOf("others"))).isEmpty();
    assertThat(SegmentUtils.getPartitionIdFromSegmentName(name)).isEqualTo(3);
  }
}
