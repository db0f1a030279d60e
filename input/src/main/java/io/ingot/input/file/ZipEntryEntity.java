package io.ingot.input.file;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.flink.core.fs.FSDataInputStream;

/** A file inside an open zip archive. It never leaves the reader that opened the archive. */
public record ZipEntryEntity(ZipFile archive, ZipArchiveEntry entry) implements InputEntity {
  @Override
  public FSDataInputStream open() throws IOException {
    InputStream in = archive.getInputStream(entry);
    return new ForwardStream() {
      @Override
      protected int readNext(byte[] into, int from, int length) throws IOException {
        int count = in.read(into, from, length);
        // The library checks neither of these.
        if (count < 0 && (getPos() != entry.getSize() || checksum() != entry.getCrc())) {
          throw new IOException("it is damaged, as it does not match its checksum");
        }
        return count;
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }

  @Override
  public long length() {
    return entry.getSize();
  }

  @Override
  public long progress(long position) {
    return (long)
        ((double) position
            / (double) Math.max(1, entry.getSize())
            * (double) entry.getCompressedSize());
  }
}
