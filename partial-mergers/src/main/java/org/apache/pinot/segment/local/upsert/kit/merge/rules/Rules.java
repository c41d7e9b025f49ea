package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.transform.Arithmetic;

/** Finds rules by name: the kit's own first, then those on the class path. */
final class Rules {
  private static final List<MergeRule> BUILT_IN =
      List.of(
          new NumberRule("increment", Arithmetic::add, true),
          new NumberRule("product", Arithmetic::multiply, false),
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

  private Rules() {}

  static MergeRule find(String setting, String name) {
    List<MergeRule> matches = named(name, BUILT_IN);
    if (!matches.isEmpty()) {
      return matches.get(0);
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
      Set<String> known = new TreeSet<>(List.of("expr"));
      Arrays.stream(Replacement.values()).forEach(rule -> known.add(rule.ruleName()));
      Stream.concat(BUILT_IN.stream(), provided.stream()).forEach(rule -> known.add(rule.name()));
      throw Problems.of(
          setting, "there is no rule '" + name + "'", Names.suggestOrList(name, known));
    }
    return matches.get(0);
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
