package io.ingot.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.cli.report.Console;
import io.ingot.cli.report.Report;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.Cleaner;
import io.ingot.sink.commit.RunStart;
import io.ingot.sink.commit.SegmentPaths;
import io.ingot.sink.dictionary.DictionaryLock;
import io.ingot.sink.dictionary.DictionaryStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code ingot clean}. */
@Command(
    name = "clean",
    sortOptions = false,
    header = "List or delete files that were staged and never committed.",
    description = {
      "",
      "A run that fails or is killed leaves its unfinished work behind. This finds it. It never touches a committed file, a file that Ingot did not write, or one of a run that may still be going. For runs that published to Druid, it needs to ask that Druid.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  ingot clean segments",
      "  ingot clean segments --overlord http://localhost:8081 --delete"
    })
final class CleanCommand implements Callable<Integer> {
  private final Console console;

  @Mixin FolderArguments arguments = new FolderArguments();

  @Option(
      names = "--delete",
      order = 1,
      description = "Delete the files. Without it they are only listed.")
  boolean delete;

  @Option(
      names = "--older-than",
      paramLabel = "AGE",
      order = 6,
      description =
          "Take a run that started this long ago (such as 2d) for dead, where its process cannot be seen from here.")
  @Nullable String olderThan;

  CleanCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Duration age;
    try {
      age =
          olderThan == null
              ? null
              : TimeUtils.parseDuration(olderThan.matches("\\d+") ? "" : olderThan);
    } catch (IllegalArgumentException e) {
      throw new UsageException("--older-than must be a number and a unit, such as 12h or 2d");
    }
    FolderArguments.Opened opened = arguments.open(console);
    List<Location.Entry> leftovers = new ArrayList<>();
    int undecided = 0;
    for (FolderArguments.StoredTable table : opened.tables()) {
      Cleaner.Findings findings = new Cleaner(table.protocol(), table.target(), age).clean(delete);
      findings.undecided().forEach(console::warn);
      undecided += findings.undecided().size();
      leftovers.addAll(findings.leftovers());
    }
    for (Location.Entry dictionary : DictionaryStore.root(opened.root()).list()) {
      leftovers.addAll(clean(new DictionaryStore(dictionary.location())));
    }
    long bytes = leftovers.stream().mapToLong(Location.Entry::bytes).sum();
    if (console.outIsTerminal()) {
      leftovers.forEach(file -> console.out().println(file.location()));
      String total = Messages.count(leftovers.size(), "file") + ", " + Report.size(bytes);
      String action = delete ? ", deleted." : ". Add --delete to delete them.";
      console.out().println(leftovers.isEmpty() ? "Nothing to clean." : total + action);
    } else {
      ObjectNode json = JsonNodeFactory.instance.objectNode();
      json.put("deleted", delete).put("bytes", bytes).put("undecidedRuns", undecided);
      ArrayNode files = json.putArray("files");
      leftovers.forEach(file -> files.add(file.location().toString()));
      console.out().println(json);
    }
    return 0;
  }

  /** Under the dictionary's lock if that is free, so that no job starts to write meanwhile. */
  private List<Location.Entry> clean(DictionaryStore store) throws IOException {
    if (!store.exists()) {
      return List.of();
    }
    String key = SegmentPaths.random(16);
    DictionaryLock lock =
        new DictionaryLock(
            store, key, new DictionaryLock.Claim(key, RunStart.ofThisProcess("ingot clean")));
    try {
      List<Location.Entry> unneeded = store.unneeded(delete ? !lock.tryAcquire() : lock.isTaken());
      for (Location.Entry file : delete ? unneeded : List.<Location.Entry>of()) {
        file.location().delete();
      }
      return unneeded;
    } finally {
      lock.release();
    }
  }
}
