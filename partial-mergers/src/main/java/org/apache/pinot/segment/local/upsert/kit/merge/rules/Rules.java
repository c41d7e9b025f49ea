package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;

/** Finds rules by name: the kit's own first, then those on the class path. */
final class Rules {
  private static final List<MergeRule> BUILT_IN =
      List.of(
          NumberRule.INCREMENT,
          NumberRule.PRODUCT,
          new ExtremeRule("max", order -> order > 0),
          new ExtremeRule("min", order -> order < 0),
          new BooleanRule("bool_and", false),
          new BooleanRule("bool_or", true),
          new AppendRule(),
          new UnionRule(),
          new ConcatRule(),
          new JsonPatchRule(),
          new JsonUpsertRule(),
          new MapMergeRule(),
          new BitmapUnionRule(),
          new HllUnionRule(),
          new ThetaUnionRule());

  /** Added after 0.1.0, when a user's rule could have these names. It keeps them. */
  private static final List<MergeRule> YIELDING =
      List.of(
          new RankingRule("top", Collections.reverseOrder(Choices::compare)),
          new RankingRule("bottom", Choices::compare));

  private Rules() {}

  /** Empty for a {@link TimeRule}. */
  static Optional<MergeRule> find(String setting, String name) {
    List<MergeRule> matches = named(name, BUILT_IN);
    if (!matches.isEmpty()) {
      return Optional.of(matches.get(0));
    }
    List<MergeRule> provided = provided(setting);
    matches = named(name, provided);
    if (matches.size() > 1) {
      throw Problems.of(
          setting,
          "several classes provide rule '"
              + name
              + "': "
              + matches.stream()
                  .map(rule -> rule.getClass().getName())
                  .collect(Collectors.joining(", ")),
          "Leave one on the class path");
    }
    if (matches.isEmpty()) {
      matches = named(name, YIELDING);
    }
    if (matches.isEmpty() && TimeRule.named(name).isEmpty()) {
      Set<String> known = new TreeSet<>(List.of("expr"));
      Arrays.stream(Replacement.values()).forEach(rule -> known.add(rule.ruleName()));
      Arrays.stream(TimeRule.values()).forEach(rule -> known.add(rule.ruleName()));
      Stream.of(BUILT_IN, YIELDING, provided)
          .flatMap(List::stream)
          .forEach(rule -> known.add(rule.name()));
      throw Problems.of(
          setting, "there is no rule '" + name + "'", Names.suggestOrList(name, known));
    }
    return matches.stream().findFirst();
  }

  private static List<MergeRule> named(String name, List<MergeRule> rules) {
    return rules.stream()
        .filter(rule -> Names.fold(rule.name()).equals(Names.fold(name)))
        .collect(Collectors.toList());
  }

  private static List<MergeRule> provided(String setting) {
    List<MergeRule> rules = new ArrayList<>();
    try {
      ServiceLoader.load(MergeRule.class, MergeRule.class.getClassLoader()).forEach(rules::add);
    } catch (ServiceConfigurationError | LinkageError e) {
      throw Problems.of(
          setting,
          "a rule on the class path cannot be loaded (" + e + ")",
          "Mend or remove its jar");
    }
    return rules;
  }
}
