package io.ingot.input.file;

import io.ingot.core.IngotException;
import io.ingot.io.storage.Location;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.util.function.FunctionWithException;
import org.xerial.snappy.SnappyFramedInputStream;

/** A file's compression, known by its suffix in any case. Joined streams are read to their end. */
public enum Compression {
  NONE(in -> in),
  GZIP(in -> new GzipCompressorInputStream(in, true), "gz", "gzip"),
  BZIP2(in -> new BZip2CompressorInputStream(in, true), "bz2", "bzip2"),
  ZSTD(ZstdStream::new, "zst", "zstd"),
  XZ(in -> new XZCompressorInputStream(in, true), "xz"),
  SNAPPY(SnappyFramedInputStream::new, "sz"),
  DEFLATE(InflaterInputStream::new, "deflate");

  private static final Set<String> UNSUPPORTED =
      Set.of("lz4", "snappy", "lzo", "zip", "7z", "tar", "tgz");

  @SuppressWarnings("ImmutableEnumChecker")
  private final FunctionWithException<InputStream, InputStream, IOException> decoder;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> suffixes;

  Compression(
      FunctionWithException<InputStream, InputStream, IOException> decoder, String... suffixes) {
    this.decoder = decoder;
    this.suffixes = List.of(suffixes);
  }

  /** An archive is no stream of text: {@code FileRecords} hands over its entries. */
  public static boolean isZip(Location file) {
    return file.name().toLowerCase(Locale.ROOT).endsWith(".zip");
  }

  static Compression of(Location file) {
    String name = file.name().toLowerCase(Locale.ROOT);
    String suffix = name.contains(".") ? name.substring(name.lastIndexOf('.') + 1) : "";
    if (UNSUPPORTED.contains(suffix) || name.endsWith(".tar." + suffix)) {
      throw new IngotException(
          file
              + " is an archive or has a compression that is not supported; use plain text, gzip, bzip2, zstd, xz, framed Snappy (.sz), or a zip archive of such files");
    }
    return Arrays.stream(values())
        .filter(kind -> kind.suffixes.contains(suffix))
        .findFirst()
        .orElse(NONE);
  }

  /** Reads an open file's text from an offset into that text. */
  InputStream open(FSDataInputStream raw, long offset) throws IOException {
    try {
      if (this == NONE) {
        raw.seek(offset);
        return raw;
      }
      InputStream text = decoder.apply(new BufferedInputStream(raw, 1 << 16));
      text.skipNBytes(offset);
      return text;
    } catch (IOException | RuntimeException e) {
      raw.close();
      throw e;
    }
  }
}
