package io.ingot.job.source;

import io.ingot.core.Secret;
import io.ingot.sink.storage.Location;
import io.ingot.state.Codec;
import io.ingot.state.Wire;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The file's name, start, end, whether it is aligned, and its stored bytes. Format 2 adds the kind
 * of its entity with that entity's values, then its system fields. An HTTP file's split holds the
 * login, which no checkpoint stores, as files are read in Flink's batch mode.
 */
public final class FileSplitCodec extends Codec<FileSplit> {
  private static final long serialVersionUID = 1L;
  private static final int STORED = 0;
  private static final int STORED_WITH_VERSION = 1;
  private static final int HTTP = 2;

  public FileSplitCodec() {
    super(FileSplit.class, 2);
  }

  @Override
  public void write(FileSplit split, DataOutputView out) throws IOException {
    Wire.writeText(split.file().location().uri(), out);
    out.writeLong(split.start());
    out.writeLong(split.end());
    out.writeBoolean(split.aligned());
    out.writeLong(split.bytes());
    if (split.file().entity() instanceof HttpEntity http) {
      writeHttp(http, out);
    } else {
      writeStored((StoredEntity) split.file().entity(), out);
    }
    out.writeInt(split.file().systemFields().size());
    for (Map.Entry<String, @Nullable String> field : split.file().systemFields().entrySet()) {
      Wire.writeText(field.getKey(), out);
      out.writeBoolean(field.getValue() != null);
      if (field.getValue() != null) {
        Wire.writeText(field.getValue(), out);
      }
    }
  }

  private static void writeStored(StoredEntity file, DataOutputView out) throws IOException {
    StoredEntity.Version listed = file.listed();
    out.writeByte(listed == null ? STORED : STORED_WITH_VERSION);
    if (listed != null) {
      out.writeLong(listed.bytes());
      out.writeLong(listed.modified());
      Wire.writeText(listed.fileKey(), out);
    }
  }

  private static void writeHttp(HttpEntity file, DataOutputView out) throws IOException {
    out.writeByte(HTTP);
    out.writeInt(file.access().headers().size());
    for (Map.Entry<String, Secret> header : file.access().headers().entrySet()) {
      Wire.writeText(header.getKey(), out);
      Wire.writeText(header.getValue().encode(), out);
    }
    Wire.writeText(file.uri().toString(), out);
    Wire.writeText(file.access().username(), out);
    Wire.writeText(file.access().password().encode(), out);
    Wire.writeText(file.listed().etag(), out);
    Wire.writeText(file.listed().lastModified(), out);
    out.writeLong(file.listed().length());
  }

  @Override
  public FileSplit read(int writtenBy, DataInputView in) throws IOException {
    Location location = new Location(Wire.readText(in));
    long start = in.readLong();
    long end = in.readLong();
    boolean aligned = in.readBoolean();
    long bytes = in.readLong();
    InputFile file = writtenBy == 1 ? new InputFile(location) : readFile(location, in);
    return new FileSplit(file, start, end, aligned, bytes);
  }

  private static InputFile readFile(Location location, DataInputView in) throws IOException {
    InputEntity entity =
        switch (in.readByte()) {
          case STORED -> new StoredEntity(location, null);
          case STORED_WITH_VERSION ->
              new StoredEntity(
                  location,
                  new StoredEntity.Version(in.readLong(), in.readLong(), Wire.readText(in)));
          case HTTP -> readHttp(in);
          default -> throw new IOException("the state is damaged: a file is of no known kind");
        };
    Map<String, @Nullable String> systemFields = new TreeMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      systemFields.put(Wire.readText(in), in.readBoolean() ? Wire.readText(in) : null);
    }
    return new InputFile(location, entity, systemFields);
  }

  private static HttpEntity readHttp(DataInputView in) throws IOException {
    Map<String, Secret> headers = new TreeMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      headers.put(Wire.readText(in), Secret.decode(Wire.readText(in)));
    }
    return new HttpEntity(
        URI.create(Wire.readText(in)),
        new HttpAccess(Wire.readText(in), Secret.decode(Wire.readText(in)), headers),
        new HttpVersion(Wire.readText(in), Wire.readText(in), in.readLong()));
  }
}
