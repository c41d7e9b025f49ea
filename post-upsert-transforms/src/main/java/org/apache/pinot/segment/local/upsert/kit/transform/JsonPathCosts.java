package org.apache.pinot.segment.local.upsert.kit.transform;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;

/** Foresees the work of a JSON path that can match many places, from one pass over the document. */
final class JsonPathCosts {
  private static final String DEEP_SCAN = "..";
  private static final Pattern QUOTED =
      Pattern.compile("'(?:[^'\\\\]|\\\\.)*+'|\"(?:[^\"\\\\]|\\\\.)*+\"");
  private static final Pattern UNION = Pattern.compile("\\[[^\\[\\]?]*+\\]");
  private static final JsonFactory JSON = new JsonFactory();

  /** All values' sizes, each counted once for every level above it, with their paths' lengths. */
  private double nested;

  private double values;
  private int depth;

  private JsonPathCosts() {}

  static boolean appliesTo(String function) {
    return function.startsWith("jsonpath") || function.equals("jsonextractkey");
  }

  /** The library runs such a pattern itself, where its steps cannot be counted. */
  static boolean hasPattern(String path) {
    return syntaxOf(path).contains("=~");
  }

  private static String syntaxOf(String path) {
    return QUOTED.matcher(path).replaceAll("''");
  }

  static void check(String function, @Nullable Object document, String path) {
    boolean listsKeys = !function.startsWith("jsonpath");
    if (document == null
        || !(listsKeys || StringUtils.containsAny(path, DEEP_SCAN, "*", "?", ","))) {
      return;
    } else if (hasPattern(path)) {
      throw EvaluationException.failure(function + " cannot bound the pattern in its path", null);
    }
    String syntax = syntaxOf(path);
    JsonPathCosts costs = new JsonPathCosts();
    costs.measure(document);
    double repeats =
        Math.pow(
            Math.max(1, costs.depth), Math.max(0, StringUtils.countMatches(syntax, DEEP_SCAN) - 1));
    for (MatchResult union : UNION.matcher(syntax).results().collect(Collectors.toList())) {
      repeats *= 1 + StringUtils.countMatches(union.group(), ',');
    }
    if (listsKeys || syntax.contains(DEEP_SCAN) || repeats > 1) {
      Limits.requireSize(function, costs.nested * repeats, document);
    }
    // A filter that starts again from the root reads the document for each value.
    Limits.requireSteps(
        function,
        costs.nested
            * repeats
            * Math.pow(costs.values, Math.max(0, StringUtils.countMatches(syntax, '$') - 1)));
  }

  private void measure(Object document) {
    IntArrayList pathLengths = IntArrayList.of(0);
    try (JsonParser parser =
        JSON.createParser(
            document instanceof String ? (String) document : JsonUtils.objectToString(document))) {

      int name = 0;
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token.isStructEnd()) {
          pathLengths.popInt();
        } else if (token == JsonToken.FIELD_NAME) {
          name = parser.getTextLength();
        } else {
          int path = pathLengths.topInt() + name + 1;
          values++;
          nested += path + (double) (name + parser.getTextLength()) * pathLengths.size();
          name = 0;
          if (token.isStructStart()) {
            pathLengths.push(path);
            depth = Math.max(depth, pathLengths.size());
          }
        }
      }
    } catch (IOException notJson) {
      // The function stops at the same place, and may answer with its default.
      nested = 0;
    }
  }
}
