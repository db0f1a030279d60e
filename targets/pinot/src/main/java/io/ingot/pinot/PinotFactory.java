package io.ingot.pinot;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ingot.core.Messages;
import io.ingot.core.Secret;
import io.ingot.core.Urls;
import io.ingot.core.spec.SpecNode;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.SegmentPaths;
import io.ingot.sink.targets.FileSummary;
import io.ingot.sink.targets.TableSpec;
import io.ingot.sink.targets.Target;
import io.ingot.sink.targets.TargetContext;
import io.ingot.sink.targets.TargetFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.config.table.TableType;
import org.jspecify.annotations.Nullable;

/** The target {@code pinot}: an offline table. */
public final class PinotFactory implements TargetFactory {
  static final String TYPE = "pinot";

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public Target plan(TableSpec table, SpecNode spec, TargetContext context) throws IOException {
    SpecNode block = table.block(spec);
    table.checkOnlyReplaces(block);
    Controller controller = controller(spec.get("target"));
    SpecNode configFile = block.get("tableConfig");
    SpecNode schemaFile = block.get("schema");
    if (controller == null && !(configFile.exists() && schemaFile.exists())) {
      throw block.error("needs a controller, or else both schema and tableConfig");
    }
    String name = block.get("table").text(table.name());
    JsonNode config =
        configFile.exists()
            ? document(context, configFile)
            : requireNonNull(controller).tableConfig(name);
    // The controller wraps a table's configs by their type, and users save them so.
    config = config.has("OFFLINE") ? config.path("OFFLINE") : config;
    JsonNode schema =
        schemaFile.exists()
            ? document(context, schemaFile)
            : requireNonNull(controller).schema(name);
    PinotTable pinot = PinotTable.of(table, block, config.toString(), schema.toString());
    if (pinot.config().getTableType() != TableType.OFFLINE) {
      throw block.error("must be an OFFLINE table, as Ingot uploads finished segments");
    }
    return new PinotTarget(
        pinot,
        pinot.partitioning(table.partitioning(), block),
        new PinotPublisher(table.name(), pinot.name(), controller),
        table.streams(),
        controller == null || table.streams() ? SegmentNames.NONE : controller.names(pinot.name()));
  }

  private static @Nullable Controller controller(SpecNode block) {
    SpecNode url = block.get("controller");
    SpecNode user = block.get("user");
    SpecNode token = block.get("token");
    Secret password = block.get("password").secret();
    return url.exists()
        ? Controller.of(
            Urls.ofService("target.controller", url.text()),
            user.exists() && !token.exists()
                ? List.of(Secret.of(user.text()), password)
                : List.of(),
            token.exists() ? Map.of("Authorization", token.secret()) : Map.of())
        : null;
  }

  /** A file's name, or the JSON itself. */
  private static JsonNode document(TargetContext context, SpecNode node) {
    if (node.json().isObject()) {
      return node.json();
    }
    Location file = context.files().apply(node.text());
    try {
      return new ObjectMapper().readTree(file.read());
    } catch (IOException e) {
      throw node.error("names " + file + ", which cannot be read: " + Messages.cause(e));
    }
  }

  @Override
  public List<FileSummary> inspect(Location root, int rows, Path temporary) throws IOException {
    return FileSummary.ofCommitted(
        TYPE,
        root,
        rows,
        (folder, file, hidden, count) ->
            SegmentDescriber.describe(folder, file, hidden, count, temporary));
  }

  @Override
  public @Nullable String writerOf(String path) {
    return path.endsWith(SegmentNames.SUFFIX) ? SegmentPaths.keyOf(path) : null;
  }
}
