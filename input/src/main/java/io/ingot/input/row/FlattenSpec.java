package io.ingot.input.row;

import io.ingot.core.Messages;
import io.ingot.core.spec.SpecNode;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@code flattenSpec}.
 *
 * @param discoverRoots whether top-level fields that it does not name can be discovered
 */
public record FlattenSpec(List<FlatField> fields, boolean discoverRoots) implements Serializable {
  public static final FlattenSpec NONE = new FlattenSpec(List.of(), true);

  private static final Pattern PLAIN_PATH = Pattern.compile("\\$(\\.[A-Za-z_]\\w*+)++");

  /**
   * One entry: either keys to follow from the top, or an expression.
   *
   * @param jq whether the expression is jq, and not JSONPath
   */
  public record FlatField(String name, List<String> keys, @Nullable String expression, boolean jq)
      implements Serializable {}

  /** Reads the {@code flattenSpec} of an {@code inputFormat} or a {@code parseSpec}. */
  public static FlattenSpec read(SpecNode spec) {
    SpecNode flatten = spec.get("flattenSpec");
    Map<String, FlatField> fields = new LinkedHashMap<>();
    for (SpecNode node : flatten.get("fields").list()) {
      FlatField field = flatField(node);
      if (fields.put(field.name(), field) != null) {
        throw node.error("defines " + Messages.quote(field.name()) + " a second time");
      }
    }
    return new FlattenSpec(
        List.copyOf(fields.values()), flatten.get("useFieldDiscovery").flag(true));
  }

  private static FlatField flatField(SpecNode node) {
    if (!node.json().isObject()) {
      return new FlatField(node.text(), List.of(node.text()), null, false);
    }
    String name = node.require("name").text();
    String type = node.require("type").choice("", List.of("root", "path", "jq", "tree"));
    node.ignore("expr", "nodes");
    if (type.equals("root") || type.equals("tree")) {
      List<String> keys =
          type.equals("root")
              ? List.of(node.get("expr").text(name))
              : node.require("nodes").texts();
      if (keys.isEmpty()) {
        throw node.get("nodes").error("is empty");
      }
      return new FlatField(name, keys, null, false);
    }
    String expression = node.require("expr").text();
    if (type.equals("path") && PLAIN_PATH.matcher(expression).matches()) {
      return new FlatField(name, List.of(expression.substring(2).split("\\.", -1)), null, false);
    }
    node.get("expr").checked(() -> Flattener.compile(expression, type.equals("jq")));
    return new FlatField(name, List.of(), expression, type.equals("jq"));
  }
}
