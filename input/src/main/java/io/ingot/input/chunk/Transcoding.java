package io.ingot.input.chunk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;

/**
 * Decodes and encodes text so that malformed bytes stay recognizable, and a parser can spoil just
 * the value that holds them.
 */
public final class Transcoding {
  /** Stands for malformed bytes in a string. Unlike U+FFFD, it is not meant to occur in text. */
  public static final char MALFORMED = '\uFFFF';

  private static final byte[] MALFORMED_UTF8 = String.valueOf(MALFORMED).getBytes(UTF_8);

  private Transcoding() {}

  public static String decode(byte[] bytes, int from, int to, Charset charset) {
    try {
      return decoder(charset).decode(ByteBuffer.wrap(bytes, from, to - from)).toString();
    } catch (CharacterCodingException e) {
      throw new IllegalStateException("a decoder that replaces errors has reported one", e);
    }
  }

  private static CharsetDecoder decoder(Charset charset) {
    return charset
        .newDecoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .onUnmappableCharacter(CodingErrorAction.REPLACE)
        .replaceWith(String.valueOf(MALFORMED));
  }

  /** The text in UTF-8, with bytes that are not UTF-8 in place of {@link #MALFORMED}. */
  public static byte[] encode(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    int length = MALFORMED_UTF8.length;
    if (text.indexOf(MALFORMED) >= 0) {
      for (int at = 0; at + length <= bytes.length; at++) {
        if (Arrays.equals(bytes, at, at + length, MALFORMED_UTF8, 0, length)) {
          Arrays.fill(bytes, at, at + length, (byte) 0xFF);
        }
      }
    }
    return bytes;
  }

  /** A stream's text in UTF-8, as {@link #encode} gives it. */
  static InputStream toUtf8(InputStream in, Charset charset) {
    return new Utf8Stream(new InputStreamReader(in, decoder(charset)));
  }

  private static final class Utf8Stream extends InputStream {
    private final Reader reader;
    private final char[] chars = new char[8192];
    private ByteBuffer encoded = ByteBuffer.allocate(0);

    Utf8Stream(Reader reader) {
      this.reader = reader;
    }

    private boolean hasMore() throws IOException {
      if (!encoded.hasRemaining()) {
        // A decoder writes both halves of a surrogate pair in one call.
        encoded = ByteBuffer.wrap(encode(new String(chars, 0, Math.max(0, reader.read(chars)))));
      }
      return encoded.hasRemaining();
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
      if (length > 0 && !hasMore()) {
        return -1;
      }
      int count = Math.min(length, encoded.remaining());
      encoded.get(into, from, count);
      return count;
    }

    @Override
    public int read() throws IOException {
      return hasMore() ? encoded.get() & 0xFF : -1;
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }
}
