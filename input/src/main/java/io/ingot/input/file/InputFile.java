package io.ingot.input.file;

import io.ingot.core.IngotException;
import io.ingot.io.storage.Location;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** A file of a job's input. Every format reads its bytes through this class. */
public final class InputFile implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Location location;
  private final InputEntity entity;
  private final Map<String, @Nullable String> systemFields;

  public InputFile(
      Location location, InputEntity entity, Map<String, @Nullable String> systemFields) {
    this.location = location;
    this.entity = entity;
    this.systemFields = systemFields;
  }

  /** A stored file that is never replaced. */
  public InputFile(Location location) {
    this(location, new StoredEntity(location, null), Map.of());
  }

  /** The file's name, with its folders and suffix. It holds no secret, and need not be stored. */
  public Location location() {
    return location;
  }

  /** The values that the source gives to each of the file's rows, by the field's name. */
  public Map<String, @Nullable String> systemFields() {
    return systemFields;
  }

  public InputEntity entity() {
    return entity;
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
    return new Contents(compression.open(stored, offset), stored, entity);
  }

  public static IngotException changed(Object file) {
    return new IngotException(
        file
            + " was changed, replaced or removed while the job ran, so its rows could be part old"
            + " and part new; run the job again when the file is complete");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof InputFile file
        && location.equals(file.location)
        && entity.equals(file.entity)
        && systemFields.equals(file.systemFields);
  }

  @Override
  public int hashCode() {
    return Objects.hash(location, entity);
  }

  /** The file's name in messages and rejects. */
  @Override
  public String toString() {
    return location.toString();
  }

  /** A file's decompressed bytes. */
  public static final class Contents extends FilterInputStream {
    private final FSDataInputStream stored;
    private final InputEntity entity;

    private Contents(InputStream decompressed, FSDataInputStream stored, InputEntity entity) {
      super(decompressed);
      this.stored = stored;
      this.entity = entity;
    }

    /** How far the stored file has been read, which measures progress. */
    public long storedPosition() throws IOException {
      return entity.progress(stored.getPos());
    }
  }
}
