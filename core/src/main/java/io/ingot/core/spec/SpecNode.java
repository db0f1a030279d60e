package io.ingot.core.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.Secret;
import io.ingot.core.UsageException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A place in a spec. It knows its path for messages, and which of its keys were asked for, so that
 * the others can be reported. As in Druid, numbers and booleans may be written as text, and null
 * means absent.
 */
public final class SpecNode {
  private static final List<String> KEYS_THAT_REPLACE =
      List.of("appendToExisting", "dropExisting", "intervals", "segmentGranularity");

  private static final String CONFIG_PROVIDER = "druid.dynamic.config.provider";

  private final JsonNode json;
  private final String path;
  private final Consumer<String> warnings;
  private final Map<String, SpecNode> asked = new LinkedHashMap<>();
  private final Set<String> ignored = new HashSet<>();
  private @Nullable List<SpecNode> elements;

  public SpecNode(JsonNode json, String path, Consumer<String> warnings) {
    this.json = json.isNull() ? MissingNode.getInstance() : json;
    this.path = path;
    this.warnings = warnings;
  }

  public JsonNode json() {
    return json;
  }

  /** Other JSON at the same place. */
  public SpecNode with(JsonNode other) {
    return new SpecNode(other, path, warnings);
  }

  public boolean exists() {
    return !json.isMissingNode();
  }

  public SpecNode get(String key) {
    if (exists() && !json.isObject()) {
      throw error("must be an object");
    }
    return asked.computeIfAbsent(
        key, name -> new SpecNode(json.path(name), pathTo(name), warnings));
  }

  /** The value of a key that must be there. */
  public SpecNode require(String key) {
    SpecNode child = get(key);
    if (!child.exists()) {
      throw child.error("is missing" + Nearest.hint("key that is there", key, unknownKeys()));
    }
    return child;
  }

  /** Takes keys as known, although they change nothing here. */
  public void ignore(String... keys) {
    ignored.addAll(List.of(keys));
  }

  /** The elements of a list; none if it is absent. */
  public List<SpecNode> list() {
    if (exists() && !json.isArray()) {
      throw error("must be a list");
    }
    if (elements == null) {
      elements =
          IntStream.range(0, json.size())
              .mapToObj(i -> new SpecNode(json.get(i), path + "[" + i + "]", warnings))
              .toList();
    }
    return elements;
  }

  /** The elements of a list, or one bare value in its place. */
  public List<SpecNode> oneOrMore() {
    return exists() && !json.isArray() ? List.of(this) : list();
  }

  public List<String> texts() {
    return list().stream().map(SpecNode::text).toList();
  }

  public String text() {
    if (!json.isValueNode()) {
      throw error("must be text");
    }
    return json.asText();
  }

  public String text(String otherwise) {
    return exists() ? text() : otherwise;
  }

  public @Nullable String textOrNull() {
    return exists() ? text() : null;
  }

  public boolean flag(boolean otherwise) {
    return choice(String.valueOf(otherwise), List.of("true", "false")).equals("true");
  }

  public int number(int otherwise, int min, int max) {
    if (!exists()) {
      return otherwise;
    }
    try {
      int number = new BigDecimal(text().trim()).intValueExact();
      if (number >= min && number <= max) {
        return number;
      }
    } catch (NumberFormatException | ArithmeticException e) {
      throw notInRange(min, max);
    }
    throw notInRange(min, max);
  }

  private UsageException notInRange(int min, int max) {
    return error(
        "must be a whole number from "
            + min
            + " to "
            + Messages.number(max)
            + ", but is "
            + Messages.quote(text()));
  }

  /** One of the supported words, whatever its case in the spec. */
  public String choice(String otherwise, Collection<String> supported) {
    String given = text(otherwise);
    return supported.stream()
        .filter(given::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                error(
                    Messages.quote(given)
                        + " is not supported; the choices are "
                        + String.join(", ", supported)));
  }

  public UsageException error(String complaint) {
    return new UsageException((path.isEmpty() ? "the spec" : path) + " " + complaint);
  }

  public void warn(String complaint) {
    warnings.accept(path + " " + complaint);
  }

  /** Warns of a key that nothing reads, at a path below this node. */
  public void warnUnknown(String relativePath, String key, Collection<String> known) {
    warnings.accept(
        "unknown key "
            + pathTo(relativePath)
            + " is ignored"
            + Nearest.hint("known key", key, known));
  }

  /** Warns of each key that nothing asked for, here and below, unless a slip in it loses rows. */
  public void warnUnknownKeys() {
    if (!asked.isEmpty()) {
      Set<String> known = new TreeSet<>(asked.keySet());
      known.addAll(ignored);
      for (String key : unknownKeys()) {
        for (String meant : KEYS_THAT_REPLACE) {
          if (asked.containsKey(meant)
              && !json.hasNonNull(meant)
              && Nearest.isNearMiss(key, meant)) {
            throw get(key)
                .error(
                    "is unknown; write "
                        + Messages.quote(meant)
                        + ", which decides what is replaced, or remove it");
          }
        }
        warnUnknown(key, key, known);
      }
    }
    asked.values().forEach(SpecNode::warnUnknownKeys);
    if (elements != null) {
      elements.forEach(SpecNode::warnUnknownKeys);
    }
  }

  private List<String> unknownKeys() {
    return json.properties().stream()
        .filter(property -> !property.getValue().isNull())
        .map(Map.Entry::getKey)
        .filter(key -> !asked.containsKey(key) && !ignored.contains(key))
        .toList();
  }

  private String pathTo(String key) {
    return path.isEmpty() ? key : path + "." + key;
  }

  /** Runs a check, and blames this node for what it throws. */
  public <T> T checked(Supplier<T> check) {
    try {
      return check.get();
    } catch (UsageException e) {
      throw e;
    } catch (RuntimeException e) {
      throw error("is not valid: " + Messages.cause(e).lines().findFirst().orElse(""));
    }
  }

  /** A password that is text, or one of Druid's password providers. */
  public Secret secret() {
    if (!json.isObject()) {
      return Secret.of(text(""));
    }
    return get("type").choice("default", List.of("default", "environment")).equals("default")
        ? Secret.of(require("password").text())
        : Secret.inVariable(require("variable").text());
  }

  /**
   * An object of settings, any of which may be a password, with those that Druid's dynamic config
   * provider adds.
   */
  public Map<String, Secret> secrets() {
    Map<String, Secret> properties = new HashMap<>();
    SpecNode provider = get(CONFIG_PROVIDER);
    for (Map.Entry<String, JsonNode> entry : json.properties()) {
      if (!entry.getKey().equals(CONFIG_PROVIDER)) {
        properties.put(entry.getKey(), get(entry.getKey()).secret());
      }
    }
    String type = provider.get("type").choice("mapString", List.of("mapString", "environment"));
    boolean variables = type.equals("environment");
    JsonNode provided = provider.get(variables ? "variables" : "config").json();
    for (Map.Entry<String, JsonNode> entry : provided.properties()) {
      String text = entry.getValue().asText();
      properties.put(entry.getKey(), variables ? Secret.inVariable(text) : Secret.of(text));
    }
    return properties;
  }
}
