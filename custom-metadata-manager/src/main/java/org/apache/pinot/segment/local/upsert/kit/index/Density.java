package org.apache.pinot.segment.local.upsert.kit.index;

import it.unimi.dsi.fastutil.HashCommon;

/** How full shards are kept. A shard grows when it reaches the upper load, to the lower one. */
enum Density {
  EXACT(0.76, 0.90),
  COMPACT(0.81, 0.92),

  /** For a stream of new keys, which then needs half the copying and much shorter probes. */
  LOOSE(0.58, 0.84);

  final double lower;
  final double upper;

  Density(double lower, double upper) {
    this.lower = lower;
    this.upper = upper;
  }

  double average() {
    return (upper - lower) / Math.log(upper / lower);
  }

  /** Shards fill at one rate; starting at different loads keeps them from all growing at once. */
  double staggered(long hash) {
    double position = (HashCommon.murmurHash3(hash + 1) >>> 11) * 0x1p-53;
    return lower + position * (upper - lower);
  }
}
