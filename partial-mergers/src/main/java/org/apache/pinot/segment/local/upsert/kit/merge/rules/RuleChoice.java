package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Need;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.RuleSpec;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.jspecify.annotations.Nullable;

/** The rule that a setting names, with its options. Exactly one of the four forms is present. */
public final class RuleChoice {
  public static final String RETRACT = "retract";
  public static final String MAX_BYTES = "maxBytes";

  public final @Nullable Replacement replacement;
  public final @Nullable TimeRule timeRule;
  public final @Nullable MergeRule rule;
  public final @Nullable Expression expression;
  public final Map<String, String> options;

  /** Whether it has {@code retract=ignore}. */
  public final boolean ignoresRetractions;

  private RuleChoice(String setting, RuleSpec spec) {
    expression = spec.expression;
    replacement = Replacement.named(spec.name).orElse(null);
    rule = Rules.find(setting, spec.name).orElse(null);
    timeRule = TimeRule.named(spec.name).orElse(null);
    Set<String> own =
        new HashSet<>(
            rule != null ? rule.options() : timeRule != null ? TimeRule.OPTIONS : Set.of());
    if (traits().storesWholeValue()) {
      own.add(MAX_BYTES);
    }
    options = matchOptions(setting, spec, own);
    ignoresRetractions = options.containsKey(RETRACT) && !own.contains(RETRACT);
  }

  /** Looks up the rule of every {@code merge.} setting. */
  public static List<Settings.ForColumn<RuleChoice>> allOf(Settings settings, Problems problems) {
    return settings.rules.stream()
        .map(setting -> setting.map(problems, spec -> new RuleChoice(setting.key, spec)))
        .collect(Collectors.toUnmodifiableList());
  }

  public static RuleChoice parse(String setting, String text) {
    return new RuleChoice(setting, RuleSpec.parse(setting, text));
  }

  /** Beyond what every rule needs: one that goes by time keeps its times in the state column. */
  public boolean needs(Need need) {
    return timeRule != null && (need == Need.STATE || need == Need.KIT_MANAGER);
  }

  public RuleTraits traits() {
    return rule instanceof RuleTraits ? (RuleTraits) rule : RuleTraits.UNKNOWN;
  }

  private static Map<String, String> matchOptions(
      String setting, RuleSpec spec, Set<String> known) {
    Map<String, String> options = new HashMap<>();
    Problems problems = new Problems();
    for (Map.Entry<String, String> option : spec.options) {
      String typed = option.getKey();
      Optional<String> name =
          known.stream().filter(each -> Names.fold(each).equals(Names.fold(typed))).findFirst();
      String value = option.getValue();
      if (name.isEmpty() && Names.fold(typed).equals(RETRACT)) {
        name = Optional.of(RETRACT);
        value = Names.fold(value);
        if (!value.equals("ignore")) {
          problems.add(
              setting, "option retract is '" + option.getValue() + "'", "Give ignore or remove it");
        }
      }
      if (name.isEmpty()) {
        problems.add(
            setting,
            spec.name + " has no option '" + typed + "'",
            known.isEmpty() ? "Remove it" : Names.suggestOrList(typed, known));
      } else if (options.put(name.get(), value) != null) {
        problems.add(setting, "option " + name.get() + " is given twice", "Keep one");
      }
    }
    problems.throwIfAny();
    return Map.copyOf(options);
  }
}
