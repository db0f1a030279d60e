package io.ingot.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.Schema;
import io.ingot.io.storage.Location;
import io.ingot.io.storage.StoredJson;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.IngotOptions;
import io.ingot.sink.commit.CommitProtocol;
import io.ingot.sink.dictionary.DictionaryLock;
import io.ingot.sink.dictionary.DictionaryStore;
import java.io.IOException;
import java.io.Serializable;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.druid.java.util.common.Intervals;
import org.apache.flink.configuration.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ties a job's {@code unique} columns to their dictionaries, and locks those as the job starts. A
 * column is bound for good by {@code DATASOURCE/_unique/COLUMN.json}, which is how a dictionary
 * that has gone is told from one that never was.
 *
 * @param locks one for each dictionary that the base's schema names, in its order
 * @param allowsNew whether a dictionary may be created for a column that the target has already
 */
public record Dictionaries(List<DictionaryLock> locks, List<Column> columns, boolean allowsNew)
    implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(Dictionaries.class);

  /** A table's {@code unique} column. */
  record Column(CommitProtocol table, String name, String dictionary) implements Serializable {
    Location binding() {
      return bindingOf(table.log().folder(), name);
    }

    /** Whether the target has the column already, maybe from another output folder. */
    boolean isPublished() throws IOException {
      return table.segments(List.of(Intervals.ETERNITY)).stream()
          .anyMatch(segment -> segment.metrics().contains(name));
    }
  }

  /** What a column's ids come from. */
  record Binding(String dictionary, String id) {}

  static Dictionaries of(
      IngestPlan spec,
      Location output,
      Configuration config,
      String key,
      DictionaryLock.Claim claim) {
    List<Column> columns = new ArrayList<>();
    for (IngestPlan.PlannedTable table : spec.tables()) {
      for (Metric metric : table.spec().schema().metrics()) {
        if (metric.dictionary() != null) {
          columns.add(
              new Column(table.protocol(output, config), metric.name(), metric.dictionary()));
        }
      }
    }
    return new Dictionaries(
        spec.rows().schema().dictionaries().stream()
            .map(name -> new DictionaryLock(store(output, name), key, claim))
            .toList(),
        columns,
        config.get(IngotOptions.NEW_DICTIONARY));
  }

  /** Takes the locks, and creates the dictionaries that no column has used yet. */
  void lock() throws IOException {
    try {
      for (DictionaryLock lock : locks) {
        lock.acquire();
        LOG.info("Locked the dictionary {}", lock.store().folder());
        bind(lock.store());
      }
    } catch (IOException | RuntimeException e) {
      release();
      throw e;
    }
  }

  private void bind(DictionaryStore store) throws IOException {
    List<Column> unbound = new ArrayList<>();
    for (Column column : columns) {
      if (!fileName(column.dictionary).equals(store.folder().name())) {
        continue;
      }
      if (column.binding().entry() != null) {
        check(column.binding(), store, column.dictionary);
      } else if (!store.exists() && !allowsNew && column.isPublished()) {
        throw new IngotException(
            "Druid has the column "
                + Messages.quote(column.name)
                + " in "
                + column.table.log().folder().name()
                + ", but "
                + store.folder()
                + " does not exist. Give the --output that holds its dictionary; or, if the column was no unique one or is replaced everywhere, -D "
                + IngotOptions.NEW_DICTIONARY.key()
                + "=true");
      } else {
        unbound.add(column);
      }
    }
    if (!store.exists()) {
      store.create();
    }
    for (Column column : unbound) {
      StoredJson.create(
          column.binding(), "binding", new Binding(column.dictionary, store.latest().id()));
    }
  }

  private static void check(Location file, DictionaryStore store, String name) throws IOException {
    Binding binding = StoredJson.read(file, "binding", Binding.class);
    if (!binding.dictionary.equals(name)) {
      throw new IngotException(
          "by "
              + file
              + ", that column's ids are from the dictionary "
              + Messages.quote(binding.dictionary)
              + " and not "
              + Messages.quote(name)
              + "; give the aggregator \"dictionary\": "
              + Messages.quote(binding.dictionary));
    } else if (!store.latest().id().equals(binding.id)) {
      throw store.broken("is not the one that " + file + " names");
    }
  }

  /**
   * Fails unless the bitmaps that a job reads from a datasource's folder have the ids of the
   * dictionaries that it writes under.
   */
  public static void checkSource(Location source, Location output, Schema schema, boolean combines)
      throws IOException {
    for (Metric metric : schema.metrics()) {
      String name = metric.dictionary();
      Location file =
          name == null
              ? null
              : bindingOf(source, combines ? metric.name() : metric.unique().getFieldName());
      if (file != null && file.entry() != null) {
        check(file, store(output, requireNonNull(name)), name);
      }
    }
  }

  /** The name of the dictionary that a column of a datasource's folder is bound to. */
  public static Optional<String> boundTo(Location folder, String column) {
    Location file = bindingOf(folder, column);
    try {
      return file.entry() == null
          ? Optional.empty()
          : Optional.of(StoredJson.read(file, "binding", Binding.class).dictionary);
    } catch (IOException e) {
      throw new IngotException("cannot read " + file + ": " + Messages.cause(e), e);
    }
  }

  /** Where the dictionaries of a datasource's columns lie. */
  public static Set<Location> foldersOf(Location folder) throws IOException {
    Set<Location> folders = new TreeSet<>();
    for (Location.Entry file : folder.child("_unique").list(name -> name.endsWith(".json"))) {
      folders.add(
          store(
                  folder.parent(),
                  StoredJson.read(file.location(), "binding", Binding.class).dictionary)
              .folder());
    }
    return folders;
  }

  private static DictionaryStore store(Location output, String name) {
    return new DictionaryStore(DictionaryStore.root(output).child(fileName(name)));
  }

  private static Location bindingOf(Location folder, String column) {
    return folder.child("_unique").child(fileName(column) + ".json");
  }

  /** Any name makes one safe file name, and no two make the same. */
  private static String fileName(String name) {
    return URLEncoder.encode(name, UTF_8)
        .replace("*", "%2A")
        .replaceFirst("^\\.", "%2E")
        .replace('%', '=');
  }

  public void release() throws IOException {
    for (DictionaryLock lock : locks) {
      lock.release();
    }
  }
}
