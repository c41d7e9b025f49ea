package org.apache.pinot.segment.local.upsert.kit;

import java.util.List;
import java.util.concurrent.ExecutorService;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.local.upsert.kit.view.KeyLookup;
import org.apache.pinot.segment.spi.SegmentContext;

/**
 * The class to name in a server's {@code pinot.server.query.executor.plan.maker.class}. A query
 * that names primary keys then reads only their rows.
 */
public final class KeyLookupPlanMaker extends InstancePlanMakerImplV2 {
  @Override
  public Plan makeInstancePlan(
      List<SegmentContext> contexts, QueryContext query, ExecutorService workers) {
    return super.makeInstancePlan(KeyLookup.narrow(contexts, query.getFilter()), query, workers);
  }

  @Override
  public Plan makeStreamingInstancePlan(
      List<SegmentContext> contexts,
      QueryContext query,
      ExecutorService workers,
      ResultsBlockStreamer streamer) {
    return super.makeStreamingInstancePlan(
        KeyLookup.narrow(contexts, query.getFilter()), query, workers, streamer);
  }
}
