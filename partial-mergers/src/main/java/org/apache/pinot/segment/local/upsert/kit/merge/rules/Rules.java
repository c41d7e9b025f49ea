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

/** Finds rules by name, among the kit's own and those on the class path. */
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
          new ThetaUnionRule(),
          new RankingRule("top", Collections.reverseOrder(Choices::compare)),
          new RankingRule("bottom", Choices::compare));

  private Rules() {}

  /** Empty for {@code expr}, a {@link Replacement} or a {@link TimeRule}. */
  static Optional<MergeRule> find(String setting, String name) {
    Set<String> own = new TreeSet<>(List.of("expr"));
    Arrays.stream(Replacement.values()).forEach(rule -> own.add(rule.ruleName()));
    Arrays.stream(TimeRule.values()).forEach(rule -> own.add(rule.ruleName()));
    BUILT_IN.forEach(rule -> own.add(rule.name()));
    List<MergeRule> provided = provided(setting);
    List<String> providers = new ArrayList<>();
    own.stream()
        .filter(each -> Names.fold(each).equals(Names.fold(name)))
        .forEach(each -> providers.add("the kit's own " + each));
    named(name, provided).forEach(rule -> providers.add(rule.getClass().getName()));
    if (providers.size() > 1) {
      throw Problems.of(
          setting,
          "rule '" + name + "' could be " + String.join(" or ", providers),
          "Give your rule another name, or take its jar off the class path");
    } else if (providers.isEmpty()) {
      provided.forEach(rule -> own.add(rule.name()));
      throw Problems.of(setting, "there is no rule '" + name + "'", Names.suggestOrList(name, own));
    }
    return Stream.concat(named(name, BUILT_IN).stream(), named(name, provided).stream())
        .findFirst();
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
