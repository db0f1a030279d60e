package io.ingot.core.field;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.math.expr.ExprType;
import org.apache.druid.math.expr.ExpressionType;
import org.jspecify.annotations.Nullable;

/**
 * Watches the plus signs of an expression. Druid joins two texts there, so over CSV {@code a + b}
 * makes 12 of 1 and 2.
 */
final class NumericJoins {
  /** Calls of functions that take text. A join that one of them reads is meant. */
  private static final Pattern TAKES_TEXT =
      Pattern.compile(
          "(?i)(timestamp_parse|unix_timestamp|concat|strlen|strpos|substring|left|right|replace|reverse|repeat"
              + "|[lr]?trim|[lr]pad|lower|upper|like|lookup|regexp_\\w+|\\w*contains_string|string_to_array|parse_json|ipv._\\w+)\\(");

  private static final Pattern NUMBER =
      Pattern.compile("\\s*[+-]?(\\d[\\d,]*+\\.?\\d*+|\\.\\d++)([eE][+-]?\\d+)?\\s*");

  private NumericJoins() {}

  /** The same expression, which also hands the two sides of each such join to a listener. */
  static Expr watch(Expr expression, BiConsumer<Expr, Expr> listener) {
    // Druid's nodes hide their children, but are visited children first, so sizes give the tree.
    List<Integer> sizes = new ArrayList<>();
    Set<Integer> watched = new HashSet<>();
    for (Expr node : nodes(expression)) {
      int index = sizes.size();
      sizes.add(nodes(node).size());
      if (node.getClass().getSimpleName().equals("BinPlusExpr")) {
        watched.add(index);
      } else if (TAKES_TEXT.matcher(node.stringify()).lookingAt()) {
        watched.removeIf(plus -> plus > index - sizes.get(index));
      }
    }
    if (watched.isEmpty()) {
      return expression;
    }
    List<Expr> visited = new ArrayList<>();
    return expression.visit(
        node -> {
          int index = visited.size();
          visited.add(node);
          if (!watched.contains(index)) {
            return node;
          }
          Expr left = visited.get(index - 1 - sizes.get(index - 1));
          return new Watch(left, visited.get(index - 1), listener).apply(List.of(node));
        });
  }

  private static List<Expr> nodes(Expr root) {
    List<Expr> nodes = new ArrayList<>();
    root.visit(
        node -> {
          nodes.add(node);
          return node;
        });
    return nodes;
  }

  private record Watch(Expr left, Expr right, BiConsumer<Expr, Expr> listener)
      implements ExprMacroTable.ExprMacro {
    @Override
    public String name() {
      return "";
    }

    @Override
    public Expr apply(List<Expr> args) {
      Expr plus = args.get(0);
      return new ExprMacroTable.BaseScalarMacroFunctionExpr(this, args) {
        @Override
        public ExprEval<?> eval(ObjectBinding row) {
          ExprEval<?> result = plus.eval(row);
          if (result.type().is(ExprType.STRING) && isNumber(right, row) && isNumber(left, row)) {
            listener.accept(left, right);
          }
          return result;
        }

        @Override
        public @Nullable ExpressionType getOutputType(InputBindingInspector inspector) {
          return plus.getOutputType(inspector);
        }

        @Override
        public String stringify() {
          return plus.stringify();
        }
      };
    }

    private static boolean isNumber(Expr side, Expr.ObjectBinding row) {
      return side.eval(row).value() instanceof String text && NUMBER.matcher(text).matches();
    }
  }
}
