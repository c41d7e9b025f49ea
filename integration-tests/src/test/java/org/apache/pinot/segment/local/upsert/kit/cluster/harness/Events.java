package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A seeded source of events. Time moves by {@link #TICK} with each. */
public final class Events {
  public static final long START = 1_760_000_000_000L;
  public static final long TICK = 10;

  private final Random random;
  private final int keys;
  private double deletes = 0.05;
  private double late = 0.1;
  private boolean drifts;
  private int made;

  public Events(long seed, int keys) {
    random = new Random(seed);
    this.keys = keys;
  }

  public Events withoutDeletes() {
    deletes = 0;
    return this;
  }

  /** Keys come and go: each gets events for {@code 2 * keys} ticks, and none after. */
  public Events drifting() {
    drifts = true;
    return this;
  }

  public Events inOrder() {
    late = 0;
    return this;
  }

  /** Half of the keys are UUIDs, which the index packs, and half are other text. */
  public static String key(int number) {
    return number % 2 == 0
        ? UUID.nameUUIDFromBytes(("" + number).getBytes(StandardCharsets.UTF_8)).toString()
        : "customer-é-" + number;
  }

  public List<Event> next(int count) {
    return Stream.generate(
            () ->
                make(
                    random.nextInt(keys) + (drifts ? made / 2 : 0),
                    random.nextDouble() < deletes,
                    random.nextDouble() < late))
        .limit(count)
        .toList();
  }

  /** One update, in order, for each key of the range. */
  public List<Event> update(int fromKey, int toKey) {
    return IntStream.range(fromKey, toKey).mapToObj(key -> make(key, false, false)).toList();
  }

  public List<Event> delete(int fromKey, int toKey) {
    return IntStream.range(fromKey, toKey).mapToObj(key -> make(key, true, false)).toList();
  }

  private Event make(int key, boolean deleted, boolean isLate) {
    made++;
    long delay = isLate ? TICK * random.nextInt(2 * keys) : 0;
    String name = random.nextInt(4) == 0 ? null : "name-" + random.nextInt(1000);
    return new Event(
        key(key), START + made * TICK - delay, name, 1 + random.nextInt(1000), deleted, "e" + made);
  }
}
