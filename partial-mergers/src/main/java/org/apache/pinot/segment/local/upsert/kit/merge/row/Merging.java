package org.apache.pinot.segment.local.upsert.kit.merge.row;

/** The part of a plan that decides the ordinary columns of a row that is not a delete. */
public interface Merging {
  void merge(Draft draft);
}
