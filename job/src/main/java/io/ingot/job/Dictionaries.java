package io.ingot.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.Schema;
import io.ingot.druid.DruidSettings;
import io.ingot.sink.dictionary.DictionaryLock;
import io.ingot.sink.dictionary.DictionaryStore;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.StoredJson;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;

/**
 * Ties a job's {@code unique} columns to their dictionaries, and locks those before any work. A
 * column is bound for good by {@code DATASOURCE/_unique/COLUMN.json}, which is how a dictionary
 * that has gone is told from one that never was.
 */
public final class Dictionaries implements AutoCloseable {
  private final List<DictionaryLock> locks = new ArrayList<>();
  private boolean handedOver;

  /** What a column's ids come from. */
  record Binding(String dictionary, String id) {}

  /** Tells whether Druid has a column already, maybe from another output folder. */
  @FunctionalInterface
  public interface Published {
    boolean has(String dataSource, String column) throws IOException;
  }

  private Dictionaries() {}

  /** Creates the dictionaries that no column has used yet. */
  public static Dictionaries lock(
      Location output,
      List<DruidSettings> tables,
      String key,
      DictionaryLock.Claim claim,
      Published published)
      throws IOException {
    Dictionaries held = new Dictionaries();
    try {
      for (String name : tables.get(0).schema().dictionaries()) {
        DictionaryLock lock = new DictionaryLock(store(output, name), key, claim);
        lock.acquire();
        held.locks.add(lock);
        bind(output, name, tables, published);
      }
      return held;
    } catch (IOException | RuntimeException e) {
      held.close();
      throw e;
    }
  }

  private static void bind(
      Location output, String name, List<DruidSettings> tables, Published published)
      throws IOException {
    DictionaryStore store = store(output, name);
    List<Location> unbound = new ArrayList<>();
    for (DruidSettings table : tables) {
      for (Metric metric :
          table.schema().metrics().stream()
              .filter(metric -> name.equals(metric.dictionary()))
              .toList()) {
        Location file = bindingOf(output.child(table.dataSource()), metric.name());
        if (file.entry() != null) {
          check(file, store, name);
        } else if (!store.exists() && published.has(table.dataSource(), metric.name())) {
          throw new IngotException(
              "Druid has the column "
                  + Messages.quote(metric.name())
                  + " in "
                  + table.dataSource()
                  + ", but "
                  + store.folder()
                  + " does not exist. Give the --output that holds its dictionary; or, if the column was no unique one or is replaced everywhere, -D "
                  + IngotOptions.NEW_DICTIONARY.key()
                  + "=true");
        } else {
          unbound.add(file);
        }
      }
    }
    if (!store.exists()) {
      store.create();
    }
    for (Location file : unbound) {
      StoredJson.create(file, "binding", new Binding(name, store.latest().id()));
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

  public List<DictionaryLock> locks() {
    return locks;
  }

  /** Leaves the locks to a job that goes on without this process. */
  public void handOver() {
    handedOver = true;
  }

  @Override
  public void close() throws IOException {
    for (DictionaryLock lock : handedOver ? List.<DictionaryLock>of() : locks) {
      lock.release();
    }
  }
}
