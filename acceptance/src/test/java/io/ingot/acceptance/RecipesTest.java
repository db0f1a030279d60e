package io.ingot.acceptance;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.servers.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs every command on the page of recipes, in its order. */
@Tag("system")
class RecipesTest {
  @Test
  void eachRecipeLeavesTheRowsThatItPromises(@TempDir Path folder) throws IOException {
    FileUtils.copyDirectory(Servers.PROJECT.resolve("examples/recipes").toFile(), folder.toFile());
    Map<String, String> rowsAfter = new LinkedHashMap<>();
    String recipe = "";
    for (String line : Files.readAllLines(Servers.PROJECT.resolve("docs/recipes.md"))) {
      if (line.startsWith("## ")) {
        recipe = line.substring(3);
      } else if (line.startsWith("    ")) {
        execute(folder, line.strip());
        rowsAfter.put(recipe, Files.exists(folder.resolve("segments")) ? visibleRows(folder) : "");
      }
    }

    assertThat(rowsAfter)
        .containsExactly(
            Map.entry("First load", "alice 3.5, bob 4.5"),
            Map.entry("Daily job", "alice 3.5, bob 4.5, carol 550.0"),
            Map.entry("Backfill", "alice 2.5, alice 3.5, bob 1.5, bob 4.5, carol 550.0"),
            Map.entry("Late data", "alice 2.5, alice 3.5, bob 1.5, bob 4.5, carol 550.0, dave 6.5"),
            Map.entry("Correction", "alice 2.5, alice 3.5, bob 1.5, bob 4.5, carol 5.5, dave 6.5"),
            Map.entry("Undo", "alice 2.5, alice 3.5, bob 1.5, bob 4.5, carol 550.0, dave 6.5"),
            Map.entry("Delete a user", "bob 1.5, bob 4.5, carol 550.0, dave 6.5"));
  }

  /** Knows as much of a shell as the page uses: quotes around a word, {@code >} and {@code cp}. */
  private static void execute(Path folder, String line) throws IOException {
    List<String> words = Stream.of(line.split(" ")).map(word -> word.replace("'", "")).toList();
    if (words.get(0).equals("cp")) {
      Files.copy(folder.resolve(words.get(1)), folder.resolve(words.get(2)), REPLACE_EXISTING);
      return;
    }
    assertThat(words.get(0)).isEqualTo("ingot");
    int end = words.contains(">") ? words.indexOf(">") : words.size();
    Job.Result result = Job.command(folder, words.subList(1, end).toArray(String[]::new));
    assertThat(result.status()).as("%s%n%s", line, result.err()).isZero();
    if (end < words.size()) {
      Files.writeString(folder.resolve(words.get(end + 1)), result.out());
    }
  }

  private static String visibleRows(Path folder) {
    List<String> rows = new ArrayList<>();
    for (JsonNode row :
        Job.command(folder, "inspect", "segments", "--json", "--rows=100")
            .report()
            .at("/tables/0/firstRows")) {
      rows.add(row.path("user").asText() + " " + row.path("amount").asDouble());
    }
    return rows.stream().sorted().collect(Collectors.joining(", "));
  }
}
