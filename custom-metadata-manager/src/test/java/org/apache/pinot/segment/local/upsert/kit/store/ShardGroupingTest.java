package org.apache.pinot.segment.local.upsert.kit.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyHash;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardGroupingTest {
  private static final KeyHash HASH = new KeyHash(1);
  private static final int KEYS = 3_000;

  private final List<Map.Entry<Long, String>> sent = new ArrayList<>();
  private final List<Map.Entry<Long, String>> received = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({
    "0,5000,0",
    "1,5000,0",
    "3,20001,0",
    "24,20001,0",
    "3,100,0",
    "3,20001,1000",
    "3,5000,1"
  })
  void everyRowArrivesWholeAndThoseOfOneKeyInOrder(int bits, int rows, int longKeyEvery) {
    load(bits, rows, longKeyEvery);
    sent.sort(Map.Entry.comparingByKey());
    received.sort(Map.Entry.comparingByKey());
    assertThat(received).hasSize(rows).isEqualTo(sent);
  }

  @Test
  void rowsOfOneGroupArriveTogether() {
    load(3, 20_000, 0);
    assertThat(
            IntStream.range(1, received.size())
                .filter(i -> received.get(i).getKey() >>> 61 != received.get(i - 1).getKey() >>> 61)
                .count())
        .isLessThan(16);
  }

  private void load(int bits, int rows, int longKeyEvery) {
    ShardGrouping grouping =
        new ShardGrouping(form -> bits, rows, new ReentrantLock(), batch -> copy(batch, received));
    Random random = new Random(rows);
    RowBatch batch = new RowBatch();
    for (int docId = 0; docId < rows; docId++) {
      int row = batch.count++;
      int key = random.nextInt(KEYS);
      if (longKeyEvery > 0 && key % longKeyEvery == 0) {
        HASH.bytes(new byte[key % 50], batch.keys[row]);
      } else {
        HASH.pair(key, -key, batch.keys[row]);
      }
      batch.docIds[row] = Integer.MAX_VALUE - docId;
      batch.comparisons[row].word = random.nextLong();
      batch.deleted[row] = random.nextBoolean();
      if (batch.count == RowBatch.SIZE || docId == rows - 1) {
        copy(batch, sent);
        grouping.accept(batch);
        batch.count = 0;
      }
    }
    grouping.flush();
  }

  private static void copy(RowBatch batch, List<Map.Entry<Long, String>> rows) {
    for (int row = 0; row < batch.count; row++) {
      Object[] rest = {
        batch.keys[row].form(),
        batch.keys[row].second(),
        batch.docIds[row],
        batch.comparisons[row].word,
        batch.deleted[row]
      };
      rows.add(Map.entry(batch.keys[row].hash(), Arrays.toString(rest)));
    }
  }
}
