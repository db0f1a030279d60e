package io.ingot.sink.targets;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.core.spec.SpecNode;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.NoServer;
import io.ingot.sink.commit.Publisher;
import io.ingot.sink.commit.TargetFiles;
import io.ingot.sink.commit.UndoPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.joda.time.Interval;

/** A system that Ingot writes for. Each is a jar of its own, found through Java's ServiceLoader. */
public interface TargetFactory extends TargetFiles {
  /**
   * The type of a spec that names no target. It is also the type whose segments can be reindexed.
   */
  String DEFAULT = "druid";

  /** The {@code type} in a spec's {@code target}. */
  String type();

  /** The target's own keys in Flink's configuration. */
  default List<ConfigOption<?>> options() {
    return List.of();
  }

  /**
   * Reads the target's part of a spec, and refuses what cannot be stored. It may ask a server for
   * the table's layout, and changes nothing.
   *
   * @param spec the object that holds {@code dataSchema} and {@code target}
   */
  Target plan(TableSpec table, SpecNode spec, TargetContext context) throws IOException;

  /** The publisher for any table of this type that a spec and the settings name by themselves. */
  default Publisher publisher(SpecNode spec, TargetContext context) {
    return new NoServer();
  }

  /** Likewise, without a spec. */
  default Publisher publisher(TargetContext context) {
    return publisher(new SpecNode(MissingNode.getInstance(), "", context.warnings()), context);
  }

  /** What works out {@code ingot undo} for a table of this type. */
  default UndoPlan.Planner undoPlanner() {
    throw new UsageException(
        "undo does not apply to the target "
            + type()
            + ", which keeps no older versions of a table; run the earlier job again");
  }

  /** A waiter for {@code --wait} that is known to work. */
  default Waiter waiter(Publisher publisher, TargetContext context) throws IOException {
    throw new UsageException(
        "--wait does not apply to the target "
            + type()
            + ", whose commit returns once the table shows it");
  }

  /**
   * Describes this target's committed files at or below a place, with the first rows of each table.
   */
  List<FileSummary> inspect(Location root, int rows, Path temporary) throws IOException;

  /** Opens a stored segment, through a copy in a temporary folder. */
  default StoredRows open(Location file, Path temporary) throws IOException {
    throw new UsageException("the files of the target " + type() + " cannot be reindexed");
  }

  /** The files in an interval that hold rows which queries no longer see. */
  default List<ReplacedFile> replaced(Publisher publisher, Location folder, Interval interval)
      throws IOException {
    return List.of();
  }

  /** Deletes a replaced file, with all that describes it. It is safe to repeat. */
  default void purge(Location file) throws IOException {
    file.delete();
  }

  /** The id of a segment that a spec lists by the target's own description of it. */
  default String segmentId(JsonNode description) {
    throw new UsageException("the files of the target " + type() + " cannot be reindexed");
  }

  /** The targets on the class path. */
  static List<TargetFactory> all() {
    return load().toList();
  }

  static TargetFactory named(String type) {
    return load()
        .filter(factory -> factory.type().equalsIgnoreCase(type))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "the target "
                        + Messages.quote(type)
                        + " is not supported by the jars on the class path, which offer "
                        + load().map(TargetFactory::type).sorted().collect(Collectors.joining(", "))
                        + "; another target needs its ingot-TYPE.jar beside ingot.jar"));
  }

  private static Stream<TargetFactory> load() {
    return ServiceLoader.load(TargetFactory.class, TargetFactory.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get);
  }
}
