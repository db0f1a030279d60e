package io.ingot.formats.avro;

import static java.util.Objects.requireNonNull;

import io.ingot.core.field.BadValueException;
import io.ingot.input.file.FileSplit;
import io.ingot.input.file.InputFile;
import io.ingot.input.format.TableRecords;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** Reads the blocks of an Avro file whose sync marker starts in a split. */
final class AvroRecords extends TableRecords {
  private final AvroFormat format;
  private @Nullable Open open;

  /** The file that is being read. */
  private final class Open implements DatumReader<Void>, Closeable {
    final FileSplit split;

    final DataFileReader<Void> blocks;
    final AvroFields values;
    final long headerEnd;
    long firstBlock;
    long rowsBefore = -1;
    @Nullable BadValueException flaw;

    Open(FileSplit split, SeekableInput in) throws IOException {
      this.split = split;

      blocks = new DataFileReader<>(in, this);
      headerEnd = blocks.previousSync();
      values = new AvroFields(blocks.getSchema(), format, fields);
    }

    @Override
    public void setSchema(Schema schema) {}

    @Override
    public @Nullable Void read(@Nullable Void reuse, Decoder in) throws IOException {
      flaw = values.read(in);
      return null;
    }

    @Override
    public void close() throws IOException {
      blocks.close();
    }
  }

  AvroRecords(RowSpec spec, AvroFormat format, RowReader.Output output) {
    super("Avro", spec, format.flatten(), output);
    this.format = format;
  }

  @Override
  protected void scan(FileSplit split) throws IOException {
    try (SeekableInput in = seekable(split.file());
        Open file = new Open(split, in)) {
      open = file;
      if (split.start() > 0) {
        file.blocks.sync(split.start());
      }
      file.firstBlock = file.blocks.previousSync();
      while (!file.blocks.pastSync(split.end())) {
        // Avro takes a block that is cut off, or that has no rows, for the end of the file.
        if (!file.blocks.hasNext()) {
          skipEmptyBlock(file);
        } else if (!take()) {
          return;
        }
      }
    }
  }

  private static void skipEmptyBlock(Open file) throws IOException {
    long start = file.blocks.previousSync();
    try (FSDataInputStream in = file.split.file().open()) {
      in.seek(start);
      if (in.read() != 0) {
        throw new EOFException();
      }
    }
    file.blocks.sync(start);
  }

  @Override
  protected void readRow() throws IOException, BadValueException {
    Open file = requireNonNull(open);
    file.blocks.next(null);
    if (file.flaw != null) {
      throw file.flaw;
    }
  }

  /** A reader that starts in mid-file counts the rows before it only once a bad row needs them. */
  @Override
  protected long rowNumber() throws IOException {
    Open file = requireNonNull(open);
    if (file.rowsBefore < 0) {
      file.rowsBefore = 0;
      try (FSDataInputStream in = file.split.file().open()) {
        for (long block = file.headerEnd; block < file.firstBlock; ) {
          in.seek(block);
          Decoder sizes = DecoderFactory.get().directBinaryDecoder(in, null);
          file.rowsBefore += sizes.readLong();
          block = Math.max(0, sizes.readLong()) + in.getPos() + DataFileConstants.SYNC_SIZE;
        }
      }
    }
    return file.rowsBefore + row;
  }

  @Override
  protected double share() {
    Open file = requireNonNull(open);
    return Math.max(
        0,
        (double) (file.blocks.previousSync() - file.split.start())
            / (double) Math.max(1, file.split.end() - file.split.start()));
  }

  private static SeekableInput seekable(InputFile file) throws IOException {
    long length = file.length();
    FSDataInputStream in = file.open();
    return new SeekableInput() {
      @Override
      public void seek(long position) throws IOException {
        in.seek(position);
      }

      @Override
      public long tell() throws IOException {
        return in.getPos();
      }

      @Override
      public long length() {
        return length;
      }

      @Override
      public int read(byte[] into, int from, int count) throws IOException {
        return in.read(into, from, count);
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }
}
