package io.ingot.state;

import io.ingot.core.bytes.Bytes;
import io.ingot.core.partition.CommitGroup;
import io.ingot.core.partition.RangeKey;
import io.ingot.core.partition.Shard;
import io.ingot.core.row.Block;
import io.ingot.core.time.Window;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;
import org.apache.flink.util.function.BiConsumerWithException;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/** The layouts that several codecs share. A change here raises the version of each that uses it. */
public final class Wire {
  private static final int TRUSTED_LENGTH = 1 << 20;

  private Wire() {}

  public static void writeText(String text, DataOutputView out) throws IOException {
    StringValue.writeString(text, out);
  }

  public static String readText(DataInputView in) throws IOException {
    String text = readNullableText(in);
    if (text == null) {
      throw new IOException("the state is damaged: a text is missing");
    }
    return text;
  }

  /** As {@link StringValue#readString}, but it takes no memory on the word of a length. */
  private static @Nullable String readNullableText(DataInputView in) throws IOException {
    int lengthPlusOne = readVarInt(in);
    StringBuilder text = new StringBuilder();
    for (long left = Integer.toUnsignedLong(lengthPlusOne); left > 1; left--) {
      text.append((char) readVarInt(in));
    }
    return lengthPlusOne == 0 ? null : text.toString();
  }

  private static int readVarInt(DataInputView in) throws IOException {
    int value = 0;
    for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
      next = in.readUnsignedByte();
      value |= (next & 0x7F) << shift;
    }
    return value;
  }

  /** The number of elements, then each of them. */
  public static <T> void writeList(
      Collection<T> elements,
      BiConsumerWithException<T, DataOutputView, IOException> writer,
      DataOutputView out)
      throws IOException {
    out.writeInt(elements.size());
    for (T element : elements) {
      writer.accept(element, out);
    }
  }

  public static <T> List<T> readList(
      FunctionWithException<DataInputView, T, IOException> reader, DataInputView in)
      throws IOException {
    List<T> elements = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      elements.add(reader.apply(in));
    }
    return elements;
  }

  public static void writeBytes(byte[] bytes, DataOutputView out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  public static byte[] readBytes(DataInputView in) throws IOException {
    return read(in, in.readInt(), 0);
  }

  /** A damaged length runs into the end of the input before it takes much memory. */
  private static byte[] read(DataInputView in, int length, int slack) throws IOException {
    byte[] bytes = new byte[Math.min(length, TRUSTED_LENGTH) + slack];
    for (int filled = 0; ; ) {
      in.readFully(bytes, filled, bytes.length - slack - filled);
      filled = bytes.length - slack;
      if (filled == length) {
        return bytes;
      }
      bytes = Arrays.copyOf(bytes, (int) Math.min(length, 4L * filled) + slack);
    }
  }

  static void writeBlock(Block block, DataOutputView out) throws IOException {
    out.writeInt(block.length());
    out.write(block.bytes(), 0, block.length());
  }

  static Block readBlock(DataInputView in) throws IOException {
    int length = in.readInt();
    return new Block(read(in, length, Bytes.SLACK), length);
  }

  static void writeWindow(Window window, DataOutputView out) throws IOException {
    out.writeLong(window.start());
    out.writeLong(window.end());
    out.writeLong(window.firingTime());
  }

  static Window readWindow(DataInputView in) throws IOException {
    return new Window(in.readLong(), in.readLong(), in.readLong());
  }

  static void writeGroup(CommitGroup group, DataOutputView out) throws IOException {
    out.writeLong(group.watermark());
    out.writeLong(group.events());
  }

  static CommitGroup readGroup(DataInputView in) throws IOException {
    return new CommitGroup(in.readLong(), in.readLong());
  }

  /** The number of values, or 0 for no key; then each as Flink's nullable string. */
  static void writeRangeKey(@Nullable RangeKey key, DataOutputView out) throws IOException {
    writeList(key == null ? List.of() : key.values(), StringValue::writeString, out);
  }

  static @Nullable RangeKey readRangeKey(DataInputView in) throws IOException {
    List<@Nullable String> values = readList(Wire::readNullableText, in);
    return values.isEmpty() ? null : new RangeKey(values);
  }

  static void writeShard(Shard shard, DataOutputView out) throws IOException {
    out.writeInt(shard.table());
    writeWindow(shard.window(), out);
    out.writeInt(shard.index());
    out.writeInt(shard.count());
    writeRangeKey(shard.start(), out);
    writeRangeKey(shard.end(), out);
    writeGroup(shard.group(), out);
  }

  /** Format 1 knew one table. */
  static Shard readShard(int writtenBy, DataInputView in) throws IOException {
    return new Shard(
        writtenBy == 1 ? 0 : in.readInt(),
        readWindow(in),
        in.readInt(),
        in.readInt(),
        readRangeKey(in),
        readRangeKey(in),
        readGroup(in));
  }
}
