package io.ingot.servers.pinot;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.TarCompressionUtils;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.index.IndexService;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.ReadMode;

/**
 * Loads a packed segment with Pinot's loader, which is told to add nothing, and writes the indexes
 * that it finds to {@code indexes.json}.
 */
public final class IndexLister {
  private IndexLister() {}

  public static void main(String[] args) throws Exception {
    ImmutableSegment segment =
        ImmutableSegmentLoader.load(
            TarCompressionUtils.untar(new File(args[0]), new File("unpacked")).get(0),
            ReadMode.heap);
    Map<String, Object> found = new TreeMap<>();
    for (String column : segment.getPhysicalColumnNames()) {
      found.put(
          column,
          Stream.concat(
                  IndexService.getInstance().getAllIndexes().stream()
                      .filter(type -> segment.getIndex(column, type) != null)
                      .map(type -> type.getId()),
                  segment.getDataSource(column).getDataSourceMetadata().isSorted()
                      ? Stream.of("sorted")
                      : Stream.empty())
              .toList());
    }
    found.put("starTrees", segment.getStarTrees() == null ? 0 : segment.getStarTrees().size());
    Files.writeString(Path.of("indexes.json"), JsonUtils.objectToString(found));
    System.exit(0);
  }
}
