package org.apache.pinot.segment.local.upsert.kit.transform;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.pinot.common.function.FunctionRegistry;
import org.jspecify.annotations.Nullable;

/** An expression in Pinot's SQL syntax, parsed but not yet tied to a schema. It is immutable. */
public final class Expression {
  private final Syntax root;

  private Expression(Syntax root) {
    this.root = root;
  }

  /**
   * Parses an expression.
   *
   * @throws InvalidExpressionException when the text is no expression
   */
  public static Expression parse(String text) {
    return new Expression(Syntax.parse(text));
  }

  /** The names of all functions, in lower case and without underscores. */
  public static Set<String> functionNames() {
    Set<String> names = new TreeSet<>(FunctionRegistry.getFunctions().keySet());
    names.addAll(Operators.names());
    return names;
  }

  /** The names that the expression reads, as they were typed. */
  public Set<String> identifiers() {
    return collect(node -> node.identifier);
  }

  /** The functions that it calls and that do not exist. */
  public Set<String> unknownFunctions() {
    Set<String> names = collect(node -> node.function);
    names.removeIf(
        name ->
            name.equals(SimpleCase.FUNCTION)
                || Operators.names().contains(name)
                || Calls.isKnown(name));
    return names;
  }

  /** One spelling for all texts that differ only in spacing and in the case of keywords. */
  public String canonicalText(UnaryOperator<String> spellingOfIdentifier) {
    return root.render(spellingOfIdentifier);
  }

  /**
   * Checks the expression's types and prepares it for one thread.
   *
   * @param columns gives the term for each of {@link #identifiers()}
   * @throws InvalidExpressionException when it could work for no row, or differ between replicas
   */
  public <R> Term<R> compile(Function<String, Term<R>> columns) {
    return compile(root, columns);
  }

  private static <R> Term<R> compile(Syntax node, Function<String, Term<R>> columns) {
    if (node.identifier != null) {
      return columns.apply(node.identifier);
    }
    if (node.function == null) {
      return Term.constant(node.literal);
    }
    if (node.function.equals(SimpleCase.FUNCTION)) {
      return SimpleCase.compile(node.arguments, part -> compile(part, columns));
    }
    List<Term<R>> arguments = new ArrayList<>();
    for (Syntax argument : node.arguments) {
      arguments.add(compile(argument, columns));
    }
    return Operators.names().contains(node.function)
        ? Operators.compile(node.function, arguments)
        : Calls.compile(node.function, arguments);
  }

  private Set<String> collect(Function<Syntax, @Nullable String> part) {
    return root.nodes()
        .map(part)
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
