package io.ingot.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.core.field.ExpressionText;
import io.ingot.core.spec.SpecNode;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a command line puts into a spec. Values go into the texts of the parsed JSON, so none can
 * change its structure.
 *
 * @param values for the placeholders {@code ${NAME}}, by name
 * @param intervals in place of the spec's own, unless there are none
 */
public record SpecParameters(Map<String, String> values, List<String> intervals) {
  private static final String NAME = "[A-Za-z_]\\w*";
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(" + NAME + ")}");
  private static final Pattern SECRET_PLACE =
      Pattern.compile("(?i)password|secret|properties|headers|\\.config\\.");

  public SpecParameters {
    for (String name : values.keySet()) {
      if (!name.matches(NAME)) {
        throw new UsageException(
            "--set "
                + Messages.quote(name)
                + ": a name has letters, digits and underscores, and starts with no digit");
      }
    }
    for (String interval : intervals) {
      GranularityReader.interval(new SpecNode(TextNode.valueOf(interval), "--interval", w -> {}));
    }
  }

  /** Changes a spec in place. */
  void applyTo(JsonNode root, Consumer<String> warnings) {
    Set<String> used = new HashSet<>();
    fill(root, "", used);
    values.keySet().stream()
        .filter(name -> !used.contains(name))
        .forEach(name -> warnings.accept("--set " + name + ": the spec has no ${" + name + "}"));
    if (intervals.isEmpty()) {
      return;
    } else if (root.path("type").asText().equalsIgnoreCase("kafka")) {
      throw new UsageException("--interval is for a batch spec; a stream has --reprocess");
    } else if (root.path("type").asText().equalsIgnoreCase("compact")) {
      throw new UsageException(
          "--interval does not apply to a compact task; fill its interval with --set");
    }
    JsonNode spec = root.has("dataSchema") ? root : root.path("spec");
    if (spec.get("dataSchema") instanceof ObjectNode schema) {
      if (!schema.hasNonNull("granularitySpec")) {
        schema.putObject("granularitySpec");
      }
      if (schema.get("granularitySpec") instanceof ObjectNode granularity) {
        intervals.forEach(granularity.putArray("intervals")::add);
      }
    }
  }

  private JsonNode fill(JsonNode node, String path, Set<String> used) {
    if (node instanceof ObjectNode object) {
      for (Map.Entry<String, JsonNode> entry : object.properties()) {
        entry.setValue(
            fill(entry.getValue(), (path.isEmpty() ? "" : path + ".") + entry.getKey(), used));
      }
    } else if (node instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, fill(array.get(i), path + "[" + i + "]", used));
      }
    } else if (node.isTextual()) {
      String text = node.textValue();
      return TextNode.valueOf(
          PLACEHOLDER
              .matcher(text)
              .replaceAll(found -> Matcher.quoteReplacement(valueOf(found, text, path, used))));
    }
    return node;
  }

  private String valueOf(MatchResult placeholder, String text, String path, Set<String> used) {
    String name = placeholder.group(1);
    String value = values.get(name);
    if (value == null && path.endsWith(".data")) {
      return placeholder.group(); // inline rows may hold any text
    } else if (value == null) {
      // What looks like a name there may be part of a password.
      String shown = SECRET_PLACE.matcher(path).find() ? "NAME" : name;
      throw new UsageException(
          "%1$s holds ${%2$s}; fill it with --set %2$s=VALUE, or keep that text with --set '%2$s=${%2$s}'"
              .formatted(path, shown));
    }
    used.add(name);
    if (!path.endsWith(".expression")) {
      return value;
    } else if (ExpressionText.endsInQuotes(text.substring(0, placeholder.start()))) {
      return ExpressionText.escape(value);
    } else if (!value.matches("-?[\\w.]+")) {
      throw new UsageException(
          "%1$s takes only a number or a word for ${%2$s}; to give it text, write '${%2$s}'"
              .formatted(path, name));
    }
    return value;
  }

  /** Leaves the values out, as they may be secrets. */
  @Override
  public String toString() {
    return "SpecParameters" + values.keySet() + intervals;
  }
}
