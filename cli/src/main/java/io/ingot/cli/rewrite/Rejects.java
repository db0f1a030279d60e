package io.ingot.cli.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.ingot.cli.report.RewriteReport;
import io.ingot.core.DruidJson;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds and removes the bad rows in rejects files that hold given values. */
final class Rejects {
  private final Map<String, Set<String>> values;

  Rejects(Map<String, Set<String>> values) {
    this.values = values;
  }

  List<RewriteReport.Remains> search(Location folder, boolean purge) throws IOException {
    List<RewriteReport.Remains> found = new ArrayList<>();
    for (Location.Entry file : folder.list(name -> name.matches("rejects-.*\\.jsonl"))) {
      String path = file.location().toString();
      if (values.isEmpty()) {
        found.add(
            RewriteReport.Remains.unsearched(
                "rejects", path, "only a filter that lists values can be applied to bad rows"));
        continue;
      }
      StringBuilder kept = new StringBuilder();
      long rows = 0;
      try {
        for (String line : new String(file.location().read(), UTF_8).lines().toList()) {
          if (matches(DruidJson.mapper().readTree(line).path("row").asText())) {
            rows++;
          } else {
            kept.append(line).append('\n');
          }
        }
      } catch (JsonProcessingException e) {
        found.add(
            RewriteReport.Remains.unsearched(
                "rejects", path, "it is cut off, or a job is still writing it"));
        continue;
      }
      if (rows > 0) {
        if (purge) {
          file.location().replace(kept.toString().getBytes(UTF_8));
        }
        found.add(new RewriteReport.Remains("rejects", path, rows, purge, ""));
      }
    }
    return found;
  }

  /**
   * A bad row need not have its columns, so any other text matches by holding a value as a word.
   */
  private boolean matches(String row) {
    JsonNode json = parse(row);
    return values.entrySet().stream()
        .allMatch(
            wanted -> {
              JsonNode field = json.path(wanted.getKey());
              if (field.isValueNode()) {
                return wanted.getValue().contains(field.asText());
              }
              String text = json.isObject() ? json.toString() : row;
              return wanted.getValue().stream().anyMatch(value -> holdsWord(text, value));
            });
  }

  private static JsonNode parse(String row) {
    try {
      return DruidJson.mapper().readTree(row);
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }

  private static boolean holdsWord(String text, String word) {
    for (int at = word.isEmpty() ? -1 : text.indexOf(word);
        at >= 0;
        at = text.indexOf(word, at + 1)) {
      int end = at + word.length();
      if ((at == 0 || !Character.isLetterOrDigit(text.codePointBefore(at)))
          && (end == text.length() || !Character.isLetterOrDigit(text.codePointAt(end)))) {
        return true;
      }
    }
    return false;
  }
}
