package org.apache.pinot.segment.local.upsert.kit.merge;

import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;
import org.apache.pinot.segment.local.upsert.kit.merge.text.Sizes;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** The options of one use of a rule. A wrong one is reported with the table's other mistakes. */
public final class RuleOptions {
  private final String setting;
  private final String rule;
  private final FieldSpec column;

  /** Reading a value leaves its plain spelling here, so that TRUE and true describe alike. */
  private final Map<String, String> values;

  public RuleOptions(String setting, String rule, FieldSpec column, Map<String, String> values) {
    this.setting = setting;
    this.rule = rule;
    this.column = column;
    this.values = new TreeMap<>(values);
  }

  /** The option as it was written, without its quotes. */
  public Optional<String> text(String option) {
    return Optional.ofNullable(values.get(option));
  }

  /** An option that must be a whole number from {@code min} to {@code max}. */
  public OptionalInt wholeNumber(String option, int min, int max) {
    String text = values.get(option);
    if (text == null) {
      return OptionalInt.empty();
    }
    Integer number = Ints.tryParse(text.strip());
    if (number == null || number < min || number > max) {
      throw problem(
          "option " + option + " is '" + text + "'",
          "Give a whole number from " + min + (max == Integer.MAX_VALUE ? " up" : " to " + max));
    }
    values.put(option, number.toString());
    return OptionalInt.of(number);
  }

  /** An option that must be a size, such as 4096 or 64KB. */
  public OptionalLong bytes(String option) {
    OptionalLong size =
        Sizes.parse(
            values.get(option),
            (cause, remedy) -> {
              throw problem(cause, remedy);
            });
    size.ifPresent(bytes -> values.put(option, Long.toString(bytes)));
    return size;
  }

  /** An option that must be true or false; false when it is absent. */
  public boolean flag(String option) {
    String text = values.get(option);
    if (text == null) {
      return false;
    }
    String plain = Names.fold(text);
    if (!plain.equals("true") && !plain.equals("false")) {
      throw problem("option " + option + " is '" + text + "'", "Give true or false");
    }
    values.put(option, plain);
    return plain.equals("true");
  }

  /** Reports a mistake unless the column holds single values of one of these types. */
  public void requireType(DataType... types) {
    if (FieldTypes.isArray(column) || !Arrays.asList(types).contains(column.getDataType())) {
      throw wrongColumn("a single-value column of type " + StringUtils.join(types, " or "));
    }
  }

  /** Reports a mistake unless the column is a multi-value one. */
  public void requireMultiValue() {
    if (!FieldTypes.isArray(column)) {
      throw wrongColumn("a multi-value column");
    }
  }

  /** Makes the exception for any other mistake; throw it from {@link MergeRule#bind}. */
  public InvalidSettingsException problem(String cause, String remedy) {
    return new InvalidSettingsException(List.of(new SettingProblem(setting, cause, remedy)));
  }

  public String describe() {
    return values.isEmpty()
        ? rule
        : values.entrySet().stream()
            .map(option -> option.getKey() + "=" + quoted(option.getValue()))
            .collect(Collectors.joining(", ", rule + "(", ")"));
  }

  private static String quoted(String value) {
    return value.matches("\\w+") ? value : "'" + value.replace("'", "''") + "'";
  }

  private InvalidSettingsException wrongColumn(String needed) {
    return problem(
        rule
            + " needs "
            + needed
            + ", and '"
            + column.getName()
            + "' is "
            + FieldTypes.typeOf(column),
        "Choose another rule or change the column");
  }
}
