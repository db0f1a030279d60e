package io.ingot.formats.parquet;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.ingot.core.bytes.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Decompresses pages from array to array. Parquet's own codecs go through Hadoop's configuration
 * and streams.
 */
final class ParquetCodecs implements CompressionCodecFactory {
  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    return new BytesInputDecompressor() {
      @Override
      public BytesInput decompress(BytesInput packed, int size) throws IOException {
        return BytesInput.from(unpack(codec, packed.toInputStream().readAllBytes(), size), 0, size);
      }

      @Override
      public void decompress(ByteBuffer packed, int packedSize, ByteBuffer into, int size)
          throws IOException {
        into.put(
            decompress(BytesInput.from(packed.slice(packed.position(), packedSize)), size)
                .toInputStream()
                .readAllBytes());
      }

      @Override
      public void release() {}
    };
  }

  private static byte[] unpack(CompressionCodecName codec, byte[] packed, int size)
      throws IOException {
    byte[] page = new byte[Math.addExact(size, Bytes.SLACK)];
    long unpacked =
        size == 0
            ? 0
            : switch (codec) {
              case UNCOMPRESSED -> new ByteArrayInputStream(packed).readNBytes(page, 0, size);
              case SNAPPY ->
                  Snappy.uncompressedLength(packed) == size
                      ? Snappy.uncompress(packed, 0, packed.length, page, 0)
                      : Snappy.uncompressedLength(packed);
              case LZ4_RAW ->
                  new Lz4Decompressor().decompress(packed, 0, packed.length, page, 0, page.length);
              case ZSTD -> Zstd.decompressByteArray(page, 0, size, packed, 0, packed.length);
              case GZIP ->
                  new GzipCompressorInputStream(new ByteArrayInputStream(packed), true)
                      .readNBytes(page, 0, size);
              default ->
                  throw new IOException(
                      "its compression, "
                          + codec
                          + ", is not supported; use SNAPPY, ZSTD, GZIP or LZ4_RAW");
            };
    if (unpacked != size) {
      throw new IOException("a page has " + unpacked + " bytes, and its header says " + size);
    }
    return page;
  }

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    throw new UnsupportedOperationException("Parquet is only read");
  }

  @Override
  public void release() {}
}
