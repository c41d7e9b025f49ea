package org.apache.pinot.segment.local.upsert.kit.transform;

import com.google.common.base.Preconditions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.pinot.segment.local.utils.GeometrySerializer;
import org.apache.pinot.segment.local.utils.GeometryType;
import org.apache.pinot.segment.local.utils.GeometryUtils;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.noding.MCIndexNoder;
import org.locationtech.jts.noding.SegmentIntersector;
import org.locationtech.jts.noding.SegmentString;
import org.locationtech.jts.noding.SegmentStringUtil;

/** Walks geometries in Pinot's stored form, whose reader trusts their counts. */
final class GeometryCosts {
  private static final Set<String> READERS =
      Set.of(
          "stastext",
          "stasgeojson",
          "stasbinary",
          "tosphericalgeography",
          "togeometry",
          "geotoh3",
          "stgeometrytype",
          "stdistance");

  /** These keep a node for each pair of edges that cross. */
  private static final Set<String> RELATIONS = Set.of("stcontains", "stequals", "stwithin");

  private static final double MOST_PAIRS = 1_000_000;
  private static final int POINT_BYTES = 2 * Double.BYTES;

  private double points;

  private GeometryCosts() {}

  static boolean appliesTo(String function) {
    return READERS.contains(function) || RELATIONS.contains(function);
  }

  static void check(String function, @Nullable Object[] arguments) {
    GeometryCosts all = new GeometryCosts();
    double product = 1;
    for (Object argument : arguments) {
      if (argument instanceof byte[]) {
        double before = all.points;
        all.walk(ByteBuffer.wrap((byte[]) argument));
        product *= all.points - before;
      }
    }
    Limits.requireSteps(function, product);
    if (RELATIONS.contains(function) && all.points * all.points > MOST_PAIRS) {
      countCloseEdges(function, arguments);
    }
  }

  private static void countCloseEdges(String function, @Nullable Object[] geometries) {
    List<SegmentString> edges = new ArrayList<>();
    for (Object each : geometries) {
      for (Object part :
          SegmentStringUtil.extractBasicSegmentStrings(
              GeometrySerializer.deserialize((byte[]) Objects.requireNonNull(each)))) {
        edges.add((SegmentString) part);
      }
    }
    new MCIndexNoder(
            new SegmentIntersector() {
              private int pairs;

              @Override
              public void processIntersections(
                  SegmentString one, int itsEdge, SegmentString other, int othersEdge) {
                if (++pairs > MOST_PAIRS) {
                  throw EvaluationException.failure(
                      function + " would compare more than a million pairs of edges", null);
                }
              }

              @Override
              public boolean isDone() {
                return false;
              }
            })
        .computeNodes(edges);
  }

  private void walk(ByteBuffer bytes) {
    boolean isCollection = false;
    do {
      GeometryType type = GeometryType.fromID(bytes.get() & GeometryUtils.GEOGRAPHY_GET_MASK);
      if (type == GeometryType.GEOMETRY_COLLECTION) {
        isCollection = true;
      } else if (type == GeometryType.POINT || type == GeometryType.MULTI_POINT) {
        passPoints(bytes, type == GeometryType.POINT ? 1 : bytes.getInt());
      } else {
        passParts(bytes);
      }
    } while (isCollection && bytes.hasRemaining());
  }

  private void passParts(ByteBuffer bytes) {
    int parts = bytes.getInt();
    requireRoom(bytes, parts, Integer.BYTES);
    if (parts == 0) {
      return;
    }
    int count = bytes.getInt();
    int start = bytes.getInt();
    Preconditions.checkArgument(start == 0, "the geometry is damaged");
    for (int part = 1; part <= parts; part++) {
      int end = part < parts ? bytes.getInt() : count;
      Preconditions.checkArgument(end > start, "the geometry is damaged");

      start = end;
    }
    passPoints(bytes, count);
  }

  private void passPoints(ByteBuffer bytes, int count) {
    requireRoom(bytes, count, POINT_BYTES);
    bytes.position(bytes.position() + count * POINT_BYTES);
    points += count;
  }

  private static void requireRoom(ByteBuffer bytes, int count, int each) {
    Preconditions.checkArgument(
        count >= 0 && count <= bytes.remaining() / each, "the geometry is damaged");
  }
}
