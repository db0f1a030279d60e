package io.ingot.druid.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.scratch.ByteArray;
import io.ingot.core.scratch.Scratch;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.druid.segment.column.ColumnDescriptor;
import org.apache.druid.segment.file.SegmentFileBuilder;
import org.apache.druid.segment.file.SegmentFileChannel;
import org.jspecify.annotations.Nullable;

/**
 * Streams a segment's parts into its zip, with no copy on local disk. The parts lie one after
 * another in {@code 00000.smoosh}, {@code 00001.smoosh} and so on, each under 2 GB, and {@code
 * meta.smoosh} lists them:
 *
 * <pre>
 * v1,2147483647,NUMBER_OF_FILES
 * NAME,FILE,START,END
 * </pre>
 */
final class SegmentZip implements SegmentFileBuilder {
  /** A fifth of the time of Druid's level, for about 4% more bytes. */
  private static final int DEFLATE_LEVEL = 1;

  private static final int PIECE = 64 << 10;

  private final Zip zip;
  private final WriteBehind behind;
  private final long fileLimit;
  private final Map<String, String> places = new TreeMap<>();
  private final byte[] piece = new byte[PIECE];

  /** Parts that a column's serializer adds while its own part is being written. */
  private final Map<String, ByteArray> nested = new LinkedHashMap<>();

  private final Scratch scratch;
  private boolean writing;
  private int files;
  private long inFile;
  private long unzipped;

  private static final class Zip extends ZipOutputStream {
    Zip(OutputStream out) {
      super(out);
      buf = new byte[PIECE];
      setLevel(DEFLATE_LEVEL);
    }

    /** Frees the deflater, and leaves the stream below open. */
    void release() {
      def.end();
    }
  }

  SegmentZip(OutputStream out, Scratch scratch, long fileLimit) {
    this.zip = new Zip(new BufferedOutputStream(out, PIECE));
    behind = new WriteBehind(zip);
    this.scratch = scratch;
    this.fileLimit = fileLimit;
  }

  /** Adds a file of the zip itself. These come before the first part or after the last. */
  void addFile(String name, byte[] contents) throws IOException {
    behind.drain();
    zip.putNextEntry(new ZipEntry(name));
    zip.write(contents);
    unzipped += contents.length;
  }

  @Override
  public SegmentFileChannel addWithChannel(String name, long size) throws IOException {
    if (size > fileLimit) {
      throw new IngotException(
          "the column "
              + Messages.quote(name)
              + " of one segment would pass 2 GB; ask for more shards");
    }
    if (writing) {
      ByteArray held = scratch.bytes();
      nested.put(name, held);
      return new Part(name, size, held);
    }
    if (files == 0 || inFile + size > fileLimit) {
      behind.drain();
      zip.putNextEntry(new ZipEntry(String.format(Locale.ROOT, "%05d.smoosh", files++)));
      inFile = 0;
    }
    if (places.put(name, (files - 1) + "," + inFile + "," + (inFile + size)) != null) {
      throw new IngotException(
          "a segment cannot have two parts named " + Messages.quote(name) + "; rename that column");
    }
    inFile += size;
    unzipped += size;
    writing = true;
    return new Part(name, size, null);
  }

  @Override
  public void add(String name, ByteBuffer contents) throws IOException {
    try (SegmentFileChannel part = addWithChannel(name, contents.remaining())) {
      part.write(contents);
    }
  }

  @Override
  public void add(String name, File file) throws IOException {
    try (FileChannel in = FileChannel.open(file.toPath())) {
      add(name, in.map(FileChannel.MapMode.READ_ONLY, 0, in.size()));
    }
  }

  @Override
  public void addColumn(String name, ColumnDescriptor descriptor) {
    // Only format V10 lists descriptors apart from their columns.
  }

  /** Ends the zip, and returns the size of its files when unzipped. */
  long finish() throws IOException {
    StringBuilder meta = new StringBuilder("v1," + fileLimit + "," + files + "\n");
    places.forEach((name, place) -> meta.append(name).append(',').append(place).append('\n'));
    addFile("meta.smoosh", meta.toString().getBytes(UTF_8));
    zip.finish();
    zip.flush();
    return unzipped;
  }

  @Override
  public void abort() {
    close();
  }

  @Override
  public void close() {
    behind.close();
    zip.release();
  }

  private final class Part implements SegmentFileChannel {
    private final String name;
    private final @Nullable ByteArray held;
    private long left;
    private boolean open = true;

    Part(String name, long size, @Nullable ByteArray held) {
      this.name = name;
      this.left = size;
      this.held = held;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
      if (!open) {
        throw new ClosedChannelException();
      }
      int total = source.remaining();
      if (held == null) {
        behind.write(source);
      } else {
        while (source.hasRemaining()) {
          int length = Math.min(source.remaining(), PIECE);
          source.get(piece, 0, length);
          held.append(piece, 0, length);
        }
      }
      left -= total;
      return total;
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
      long total = 0;
      for (int i = offset; i < offset + length; i++) {
        total += write(sources[i]);
      }
      return total;
    }

    @Override
    public long write(ByteBuffer[] sources) throws IOException {
      return write(sources, 0, sources.length);
    }

    @Override
    public boolean isOpen() {
      return open;
    }

    @Override
    public void close() throws IOException {
      if (!open) {
        return;
      }
      open = false;
      if (left != 0) {
        throw new IOException(
            "the part " + name + " is " + left + " bytes short of its stated size");
      }
      if (held == null) {
        writing = false;
        Map<String, ByteArray> waiting = new LinkedHashMap<>(nested);
        nested.clear();
        for (Map.Entry<String, ByteArray> part : waiting.entrySet()) {
          try (ByteArray contents = part.getValue()) {
            add(part.getKey(), contents.view());
          }
        }
      }
    }
  }
}
