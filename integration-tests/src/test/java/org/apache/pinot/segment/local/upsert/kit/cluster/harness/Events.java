package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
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
  private boolean hasHotKeys;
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

  /** A fifth of the events go to three keys, which are seldom deleted and get backfills. */
  public Events withHotKeys() {
    hasHotKeys = true;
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
    return Stream.generate(() -> hasHotKeys && random.nextInt(5) == 0 ? hot() : ordinary())
        .limit(count)
        .toList();
  }

  /** Other events of the same keys, whose times lie between this source's. */
  public List<Event> fromElsewhere(int count, String idPrefix) {
    return next(count).stream()
        .map(
            event ->
                new Event(
                    event.id(),
                    event.ts() - 1 - idPrefix.length(),
                    event.name(),
                    event.amount(),
                    event.deleted(),
                    idPrefix + event.eventId()))
        .toList();
  }

  public static Path save(List<Event> events, Path file) throws IOException {
    return Files.write(
        file, events.stream().map(event -> Json.of(event.columns()).toString()).toList());
  }

  private Event ordinary() {
    int key = random.nextInt(keys) + (drifts ? made / 2 : 0);
    return make(key, random.nextDouble() < deletes, random.nextDouble() < late ? 2 * keys : 0);
  }

  private Event hot() {
    int mostTicksLate = random.nextDouble() >= 2 * late ? 0 : random.nextBoolean() ? 30 : made + 1;
    return make(random.nextInt(3), random.nextDouble() < deletes / 10, mostTicksLate);
  }

  /** One update, in order, for each key of the range. */
  public List<Event> update(int fromKey, int toKey) {
    return IntStream.range(fromKey, toKey).mapToObj(key -> make(key, false, 0)).toList();
  }

  public List<Event> delete(int fromKey, int toKey) {
    return IntStream.range(fromKey, toKey).mapToObj(key -> make(key, true, 0)).toList();
  }

  private Event make(int key, boolean deleted, int mostTicksLate) {
    made++;
    long delay = mostTicksLate > 0 ? TICK * random.nextInt(mostTicksLate) : 0;
    String name = random.nextInt(4) == 0 ? null : "name-" + random.nextInt(1000);
    return new Event(
        key(key), START + made * TICK - delay, name, 1 + random.nextInt(1000), deleted, "e" + made);
  }
}
