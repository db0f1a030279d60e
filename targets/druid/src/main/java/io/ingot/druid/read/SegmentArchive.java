package io.ingot.druid.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import io.ingot.core.Messages;
import io.ingot.io.storage.Location;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jpountz.lz4.LZ4BlockInputStream;
import org.apache.druid.utils.CompressionUtils;

/**
 * Unpacks a stored segment: a zip, a folder, or the {@code index.lz4} that Druid 37 can write to
 * HDFS. That is a stream of LZ4 blocks which holds, in big-endian order, an int count of files and
 * for each an int length, its name in UTF-8, a long size and its bytes.
 */
final class SegmentArchive {
  private static final int MAX_NAME_BYTES = 255;

  private SegmentArchive() {}

  static void unpack(Location stored, Path into) throws IOException {
    List<Location.Entry> files = stored.list();
    for (Location.Entry file : files) {
      try (InputStream in = file.location().open()) {
        Files.copy(in, into.resolve(file.location().name()));
      }
    }
    if (files.isEmpty()) {
      try (InputStream in = stored.open()) {
        if (stored.name().endsWith(".lz4")) {
          unpackLz4(new DataInputStream(LZ4BlockInputStream.newBuilder().build(in)), into);
        } else {
          CompressionUtils.unzip(in, into.toFile());
        }
      }
    }
  }

  private static void unpackLz4(DataInputStream in, Path into) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      int length = in.readInt();
      String name =
          length < 1 || length > MAX_NAME_BYTES ? "" : new String(in.readNBytes(length), UTF_8);
      if (!name.matches("\\w[\\w.-]*")) {
        throw new IOException("it holds a file named " + Messages.quote(name));
      }
      long size = in.readLong();
      if (Files.copy(ByteStreams.limit(in, size), into.resolve(name)) != size) {
        throw new EOFException("it is cut off");
      }
    }
  }
}
