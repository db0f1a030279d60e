package io.ingot.input.chunk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.core.bytes.Bytes;
import io.ingot.input.file.FileSplit;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ChunkReaderTest {
  private static final List<String> FIELDS =
      List.of(
          "",
          "plain",
          "5\" disk",
          "\"a,b\"",
          "\"two\nlines\"",
          "\"\r\n\n\"",
          "\"say \"\"hi\"\"\n\"",
          "\"\"");

  /** Each record is read once and whole, wherever splits, buffers and checkpoints fall. */
  @Property(seed = "1", tries = 1_500)
  void readsEachRecordOnce(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    FileLayout layout =
        new FileLayout(
            random.nextBoolean() ? Framing.CSV : Framing.LINES,
            random.nextInt(2),
            random.nextBoolean() ? FileLayout.FirstRow.HEADER : FileLayout.FirstRow.MODEL,
            "UTF-8");
    List<String> records =
        IntStream.range(0, 2 + random.nextInt(30))
            .mapToObj(
                n ->
                    IntStream.range(0, random.nextInt(4))
                        .mapToObj(
                            i ->
                                FIELDS.get(
                                        random.nextInt(
                                            layout.framing() == Framing.CSV ? FIELDS.size() : 4))
                                    + ",")
                        .collect(
                            Collectors.joining("", "", n + (random.nextBoolean() ? "\r\n" : "\n"))))
            .toList();
    String text = String.join("", records);

    List<String> read =
        read(
            random.nextBoolean() ? text : text.substring(0, text.length() - 1),
            layout,
            random,
            records.get(layout.skipRows()));

    assertThat(read)
        .containsExactlyInAnyOrderElementsOf(
            records.subList(layout.skipRows() + (layout.hasHeader() ? 1 : 0), records.size()));
  }

  /** With stray quotes there is no right answer, but there is only one. */
  @Property(seed = "1", tries = 1_500)
  void cutsMalformedCsvInOneWay(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    String text =
        random
            .ints(80, 0, 6)
            .mapToObj(i -> "\"\",a\n\r".substring(i, i + 1))
            .collect(Collectors.joining("", "", "\n"));
    byte[] bytes = text.getBytes(UTF_8);

    List<String> read = read(text, FileLayout.of(Framing.CSV, "UTF-8"), random, "");

    assertThat(read)
        .containsExactlyInAnyOrderElementsOf(
            records(Framing.CSV, Bytes.withSlack(bytes), bytes.length));
  }

  private static List<String> read(String text, FileLayout layout, Random random, String firstRow)
      throws IOException {
    Path file = Files.writeString(Files.createTempFile("chunks", ".txt"), text);
    Deque<FileSplit> splits =
        new ArrayDeque<>(
            FileSplit.of(Location.of(file).entry(), true).cut(1 + random.nextInt(90)).toList());
    List<String> read = new ArrayList<>();
    TextOpener opener = TextOpener.ofFiles(layout.charset());
    try (ChunkReader first = new ChunkReader(layout, opener, 1 + random.nextInt(60));
        ChunkReader second = new ChunkReader(layout, opener, 64)) {
      while (!splits.isEmpty()) {
        ChunkReader reader = random.nextBoolean() ? first : second;
        reader.open(splits.remove());
        for (Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
          assertThat(new String(reader.firstRow(), UTF_8)).isEqualTo(firstRow);
          read.addAll(records(layout.framing(), chunk.bytes(), chunk.length()));
        }
      }
    } finally {
      Files.delete(file);
    }
    return read;
  }

  private static List<String> records(Framing framing, byte[] bytes, int length) {
    List<String> records = new ArrayList<>();
    for (int at = 0, end; at < length; at = end) {
      end = framing.recordEnd(bytes, at, length, true);
      records.add(new String(bytes, at, end - at, UTF_8));
    }
    return records;
  }
}
