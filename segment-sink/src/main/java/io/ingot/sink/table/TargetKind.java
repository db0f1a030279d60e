package io.ingot.sink.table;

import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.core.spec.SpecNode;
import io.ingot.sink.FileSummary;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * A system other than Druid that Ingot writes for. Each is a jar of its own, found as a service.
 */
public interface TargetKind {
  /** The {@code type} in a spec's {@code target}. */
  String type();

  /**
   * Reads the spec's block, and refuses what cannot be stored. It may ask servers, and writes
   * nothing.
   */
  TableWriter plan(TableSpec table, SpecNode block) throws IOException;

  /** Describes a committed file, with its first rows. */
  FileSummary describe(
      String table, Location folder, Landed.File file, boolean hidden, int rows, Path temporary)
      throws IOException;

  /**
   * The key of the run or stream that wrote a file below a table's folder, or null if Ingot did
   * not.
   */
  @Nullable String writerOf(Location file);

  static TargetKind named(String type) {
    return ServiceLoader.load(TargetKind.class, TargetKind.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .filter(kind -> kind.type().equals(type))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "the target "
                        + Messages.quote(type)
                        + " needs ingot-"
                        + type
                        + ".jar on the class path, beside ingot.jar"));
  }
}
