package io.ingot.job.source;

import io.ingot.sink.storage.Location;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import org.apache.flink.core.fs.FSDataInputStream;

/** A file of a job's input. Every format reads its bytes through this class. */
public record InputFile(Location location) implements Serializable {
  /** Opens the file's bytes as they are stored. */
  public FSDataInputStream open() throws IOException {
    return location.open();
  }

  /** Opens the file's decompressed bytes, from an offset into those bytes. */
  public Contents openContents(long offset) throws IOException {
    FSDataInputStream stored = open();
    return new Contents(Compression.open(location, stored, offset), stored);
  }

  /** The file's name in messages and rejects. */
  @Override
  public String toString() {
    return location.toString();
  }

  /** A file's decompressed bytes. */
  public static final class Contents extends FilterInputStream {
    private final FSDataInputStream stored;

    private Contents(InputStream decompressed, FSDataInputStream stored) {
      super(decompressed);
      this.stored = stored;
    }

    /** How far the stored file has been read, which measures progress. */
    public long storedPosition() throws IOException {
      return stored.getPos();
    }
  }
}
