package io.ingot.orc;

import io.ingot.io.storage.Location;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.Writer;
import org.apache.orc.impl.PhysicalFsWriter;
import org.apache.orc.impl.WriterImpl;
import org.apache.orc.impl.writer.WriterEncryptionVariant;

/**
 * ORC on Flink's files, with no Hadoop file system. Times without a zone are UTC, as they are in
 * text.
 */
public final class OrcFiles {
  /** ORC names the file in its messages, and so does its caller. */
  private static final Path NAME = new Path("it");

  private OrcFiles() {}

  public static Reader open(Location file) throws IOException {
    return open(file::open, file.length());
  }

  /** The supplier opens a new stream on the file's bytes each time. */
  public static Reader open(SupplierWithException<FSDataInputStream, IOException> file, long length)
      throws IOException {
    if (length == 0) {
      throw new IOException("it is empty");
    }
    FilterFileSystem only =
        new FilterFileSystem() {
          @Override
          public org.apache.hadoop.fs.FSDataInputStream open(Path path) throws IOException {
            return seekable(file.get());
          }
        };
    return OrcFile.createReader(
        NAME,
        OrcFile.readerOptions(new Configuration(false))
            .filesystem(only)
            .maxLength(length)
            .useUTCTimestamp(true)
            .convertToProlepticGregorian(true));
  }

  public static OrcFile.WriterOptions options() {
    return OrcFile.writerOptions(new Configuration(false))
        .useUTCTimestamp(true)
        .setProlepticGregorian(true)
        .blockPadding(false);
  }

  /** Closing the writer closes the stream. */
  public static Writer create(OutputStream out, OrcFile.WriterOptions options) throws IOException {
    return new WriterImpl(
        null,
        NAME,
        options.physicalWriter(
            new PhysicalFsWriter(
                new FSDataOutputStream(out, null), options, new WriterEncryptionVariant[0])));
  }

  private static org.apache.hadoop.fs.FSDataInputStream seekable(FSDataInputStream in) {
    return new org.apache.hadoop.fs.FSDataInputStream(
        new FSInputStream() {
          @Override
          public void seek(long position) throws IOException {
            in.seek(position);
          }

          @Override
          public long getPos() throws IOException {
            return in.getPos();
          }

          @Override
          public boolean seekToNewSource(long position) {
            return false;
          }

          @Override
          public int read() throws IOException {
            return in.read();
          }

          @Override
          public int read(byte[] into, int from, int length) throws IOException {
            return in.read(into, from, length);
          }

          @Override
          public void close() throws IOException {
            in.close();
          }
        });
  }
}
