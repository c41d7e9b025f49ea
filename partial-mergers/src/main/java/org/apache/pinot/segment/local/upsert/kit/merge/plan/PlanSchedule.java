package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.jspecify.annotations.Nullable;

/** The merge plans that one version of a table's config holds: its plain one, and its next. */
public final class PlanSchedule {
  private final @Nullable MergePlan plain;
  private final @Nullable MergePlan next;
  private final @Nullable Instant from;
  private final List<SettingProblem> plainMistakes;
  private final List<SettingProblem> nextMistakes;

  /**
   * Checks both sets of settings, and throws for neither.
   *
   * @param planner makes the plan of a table with these settings, or throws their mistakes
   */
  public PlanSchedule(
      @Nullable Map<String, String> configs, Function<Map<String, String>, MergePlan> planner) {
    NextSettings settings = new NextSettings(configs);
    Problems ofPlain = new Problems();
    plain = ofPlain.attempt("", () -> planner.apply(settings.plain())).orElse(null);
    plainMistakes = ofPlain.mistakes();
    Problems ofNext = new Problems();
    MergePlan planned = null;
    from = settings.arePresent() ? settings.check(ofNext).orElse(null) : null;
    if (settings.arePresent()) {
      // The index's settings are the plain ones' concern.
      Map<String, String> merging =
          Maps.filterKeys(settings.promoted(), key -> !Setting.isOfKeys(key));
      planned = ofNext.attempt("", () -> planner.apply(merging)).orElse(null);
    }
    nextMistakes = prefixed(ofNext.mistakes());
    next = nextMistakes.isEmpty() ? planned : null;
  }

  private static List<SettingProblem> prefixed(List<SettingProblem> problems) {
    return problems.stream()
        .map(
            each ->
                NextSettings.isNext(each.setting())
                    ? each
                    : new SettingProblem(
                        NextSettings.PREFIX + each.setting(), each.cause(), each.remedy()))
        .collect(Collectors.toUnmodifiableList());
  }

  /** Empty if the plain settings have mistakes. */
  public Optional<MergePlan> plain() {
    return Optional.ofNullable(plain);
  }

  /** The next plan, if it is sound and holds for a consuming segment created at this time. */
  public Optional<MergePlan> nextAt(long creationTimeMs) {
    return from()
        .filter(start -> !Instant.ofEpochMilli(creationTimeMs).isBefore(start))
        .map(start -> next);
  }

  /** The plan of a consuming segment created at this time, if that has no mistakes. */
  public Optional<MergePlan> at(long creationTimeMs) {
    return nextAt(creationTimeMs).or(this::plain);
  }

  /** When the next plan begins; empty if there is none, or it has mistakes. */
  public Optional<Instant> from() {
    return next == null ? Optional.empty() : Optional.ofNullable(from);
  }

  public List<SettingProblem> mistakes() {
    return Stream.concat(plainMistakes.stream(), nextMistakes.stream())
        .collect(Collectors.toList());
  }

  public List<SettingProblem> plainMistakes() {
    return plainMistakes;
  }

  public List<SettingProblem> nextMistakes() {
    return nextMistakes;
  }

  public List<SettingProblem> nextWarnings() {
    return next == null ? List.of() : prefixed(next.warnings());
  }
}
