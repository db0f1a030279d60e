package io.ingot.input.file;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.Map;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * A file of a job's input. Every format reads its bytes through this class.
 *
 * @param location the file's name, with its folders and suffix. It holds no secret, and need not be
 *     stored
 * @param systemFields the values that the source gives to each of the file's rows, by the field's
 *     name
 */
public record InputFile(
    Location location, InputEntity entity, Map<String, @Nullable String> systemFields)
    implements Serializable {
  /**
   * A file's decompressed bytes.
   *
   * @param storedPosition tells how far the stored file has been read, which measures progress
   */
  public record Contents(InputStream in, SupplierWithException<Long, IOException> storedPosition) {}

  /** A stored file that is never replaced. */
  public InputFile(Location location) {
    this(location, new StoredEntity(location, null), Map.of());
  }

  /** Opens the file's bytes as they are stored. */
  public FSDataInputStream open() throws IOException {
    return entity.open();
  }

  /** The number of stored bytes, which is known for the files that binary formats get. */
  public long length() throws IOException {
    return entity.length();
  }

  /** Opens the file's decompressed bytes, from an offset into those bytes. */
  public Contents openContents(long offset) throws IOException {
    Compression compression = Compression.of(location);
    FSDataInputStream stored = open();
    return new Contents(compression.open(stored, offset), () -> entity.progress(stored.getPos()));
  }

  public IngotException unreadable(IOException e) {
    return new IngotException("cannot read " + this + ": " + Messages.cause(e), e);
  }

  public static IngotException changed(Object file) {
    return new IngotException(
        file
            + " was changed, replaced or removed while the job ran, so its rows could be part old"
            + " and part new; run the job again when the file is complete");
  }

  /** The file's name in messages and rejects. */
  @Override
  public String toString() {
    return location.toString();
  }
}
