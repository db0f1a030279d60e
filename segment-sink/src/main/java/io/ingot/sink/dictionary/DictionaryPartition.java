package io.ingot.sink.dictionary;

import com.github.luben.zstd.Zstd;
import io.ingot.core.IngotException;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.column.Dictionary;
import io.ingot.core.row.IdRequests;
import io.ingot.core.scratch.ByteStrings;
import io.ingot.core.scratch.Scratch;
import io.ingot.io.storage.Location;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.flink.core.fs.FSDataInputStream;

/**
 * One partition's values in memory, or in mapped files beyond a budget. It gives new values the
 * next ids.
 */
public final class DictionaryPartition implements AutoCloseable {
  private static final int MAX_VALUES = (int) ((1L << Integer.SIZE) / IdRequests.PARTITIONS);
  private static final int MAX_SECTION = 16 << 20;

  /**
   * Below this, sections are always worth merging. Above it, a write takes along at most a tenth of
   * the partition.
   */
  private static final int SMALL_SECTION = 16 << 10;

  private final DictionaryStore store;
  private final int number;
  private final Dictionary table;
  private List<Section> sections;
  private int stored;

  public DictionaryPartition(
      DictionaryStore store, DictionaryVersion version, int number, Scratch scratch)
      throws IOException {
    this.store = store;
    this.number = number;
    table = new Dictionary(scratch);
    sections = version.partitions().get(number);
    for (Section section : sections) {
      byte[] cells = read(section);
      for (int at = 0; at < section.plainBytes(); at = Cells.skip(cells, at)) {
        int header = Cells.header(cells, at);
        table.idOf(cells, Cells.start(at, header), Cells.length(header));
      }
      stored += section.count();
    }
    if (stored != table.values().count()) {
      throw store.broken(
          "has "
              + table.values().count()
              + " values in partition "
              + number
              + " where it should have "
              + stored);
    }
  }

  private byte[] read(Section section) throws IOException {
    Location file = store.values().child(section.file());
    byte[] packed;
    try (FSDataInputStream in = file.open()) {
      in.seek(section.offset());
      packed = in.readNBytes(section.bytes());
    } catch (FileNotFoundException | EOFException e) {
      throw store.broken("has lost its file " + file.name() + ", or the end of it");
    }
    if (crc(packed) != section.crc()) {
      throw store.broken("has a damaged file " + file.name());
    }
    byte[] cells = new byte[section.plainBytes() + Bytes.SLACK];
    Zstd.decompressByteArray(cells, 0, section.plainBytes(), packed, 0, packed.length);
    return cells;
  }

  /** The id, as an unsigned int, of a range of an array that has slack. */
  public int idOf(byte[] bytes, int from, int length) {
    int index = table.idOf(bytes, from, length);
    if (index >= MAX_VALUES) {
      throw new IngotException(
          "the dictionary " + store.folder() + " is full: it holds about 4.2 billion values");
    }
    return index * IdRequests.PARTITIONS + number;
  }

  public boolean hasGrown() {
    return table.values().count() > stored;
  }

  /**
   * Writes the new values, with those of the last few sections if they are small, so that sections
   * stay few.
   */
  public DictionaryDelta write(int dictionary, ValuesFile out) throws IOException {
    ByteStrings values = table.values();
    List<Section> before = sections;
    List<Section> after = new ArrayList<>(before);
    int next = stored;
    long most = Math.min(MAX_SECTION, Math.max(SMALL_SECTION, values.bytes().size() / 10));
    while (!after.isEmpty()) {
      int earlier = next - after.get(after.size() - 1).count();
      long together = (long) values.bytes().size() - values.start(earlier);
      if (together > most || together > 3L * (values.bytes().size() - values.start(next))) {
        break;
      }
      after.remove(after.size() - 1);
      next = earlier;
    }
    ByteSink cells = new ByteSink();
    while (next < values.count()) {
      int first = next;
      for (cells.clear(); next < values.count() && cells.size() < MAX_SECTION; next++) {
        Cells.writeHeader(cells, values.length(next));
        values.copyTo(next, cells);
      }
      byte[] packed = Zstd.compress(cells.toByteArray(), 1);
      after.add(
          new Section(
              out.name(),
              out.append(packed),
              packed.length,
              cells.size(),
              next - first,
              crc(packed)));
    }
    sections = after;
    stored = next;
    return new DictionaryDelta(dictionary, number, before, after);
  }

  private static int crc(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  @Override
  public void close() {
    table.seal().close();
  }
}
