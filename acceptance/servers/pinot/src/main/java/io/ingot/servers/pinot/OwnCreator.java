package io.ingot.servers.pinot;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.common.utils.TarCompressionUtils;
import org.apache.pinot.segment.local.segment.creator.impl.SegmentIndexCreationDriverImpl;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.FileFormat;
import org.apache.pinot.spi.utils.JsonUtils;

/**
 * The benchmark's peer: what Pinot's standalone ingestion does, on all cores. Each file in {@code
 * input/} becomes a packed segment in {@code out/}. Its arguments are the schema's file and the
 * table config's.
 */
public final class OwnCreator {
  private OwnCreator() {}

  public static void main(String[] args) throws Exception {
    ExecutorService cores =
        Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    List<Future<Integer>> segments = new ArrayList<>();
    try (Stream<Path> files = Files.list(Path.of("input"))) {
      files.forEach(
          file ->
              segments.add(cores.submit(() -> build(file, new File(args[0]), new File(args[1])))));
      long rows = 0;
      for (Future<Integer> segment : segments) {
        rows += segment.get();
      }
      System.out.println("{\"rows\": " + rows + "}");
    } finally {
      cores.shutdownNow();
    }
  }

  private static int build(Path input, File schema, File table) throws Exception {
    SegmentGeneratorConfig config =
        new SegmentGeneratorConfig(
            JsonUtils.fileToObject(table, TableConfig.class), Schema.fromFile(schema), true);
    config.setInputFilePath(input.toString());
    config.setFormat(FileFormat.JSON);
    config.setOutDir("out");
    config.setSegmentName(input.getFileName().toString());
    SegmentIndexCreationDriverImpl driver = new SegmentIndexCreationDriverImpl();
    driver.init(config);
    driver.build();
    TarCompressionUtils.createCompressedTarFile(
        driver.getOutputDirectory(), new File(driver.getOutputDirectory() + ".tar.gz"));
    FileUtils.deleteDirectory(driver.getOutputDirectory());
    return driver.getSegmentStats().getTotalDocCount();
  }
}
