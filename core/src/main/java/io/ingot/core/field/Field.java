package io.ingot.core.field;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.Messages;
import io.ingot.core.bytes.Bytes;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.druid.collections.SerializablePair;
import org.jspecify.annotations.Nullable;

/**
 * One named value of the input row being read. It is reused, and text stays in the input's bytes.
 */
public final class Field {
  /** What a field holds. */
  public enum Kind {
    /** Null and missing are one value. */
    NULL,
    /** Well-formed UTF-8. */
    TEXT,
    LONG,
    DOUBLE,
    BOOLEAN,
    /**
     * A whole number beyond 64 bits, a decimal, bytes, a list, a map or a stored sketch, as a Java
     * object.
     */
    OTHER
  }

  private static final Kind[] KINDS =
      Stream.concat(Stream.of(Kind.values()), Stream.of(Kind.LONG, Kind.TEXT)).toArray(Kind[]::new);
  private static final int TIME = KINDS.length - 2;
  private static final int TIME_TEXT = KINDS.length - 1;
  private static final byte[] NO_BYTES = new byte[Bytes.SLACK];

  private final String name;

  // A number, because storing a reference for each field of each row would cost a GC barrier.
  private int kind;
  private byte[] bytes = NO_BYTES;
  private int start;
  private int length;
  private long number;
  private long timeMillis;
  private Object other = false;

  public Field(String name) {
    this.name = name;
  }

  public String name() {
    return name;
  }

  public Kind kind() {
    return KINDS[kind];
  }

  public boolean isNull() {
    return kind == 0;
  }

  public void setNull() {
    kind = 0;
  }

  /** Points at well-formed UTF-8 in an array with slack. */
  public void setText(byte[] utf8, int from, int to) {
    kind = Kind.TEXT.ordinal();
    if (bytes != utf8) {
      bytes = utf8;
    }
    start = from;
    length = to - from;
  }

  public void setBoolean(boolean value) {
    kind = Kind.BOOLEAN.ordinal();
    number = value ? 1 : 0;
  }

  public void setLong(long value) {
    kind = Kind.LONG.ordinal();
    number = value;
  }

  /** A long that its format has marked as a time, so that no timestamp format applies to it. */
  public void setTime(long millis) {
    setTime(millis, millis);
  }

  /** A time that a timestamp column reads in milliseconds, and all else as the stored number. */
  public void setTime(long millis, long stored) {
    kind = TIME;
    timeMillis = millis;
    number = stored;
  }

  /** A time that a timestamp column reads in milliseconds, and all else as text with slack. */
  public void setTime(long millis, byte[] utf8) {
    setText(utf8, 0, utf8.length - Bytes.SLACK);
    kind = TIME_TEXT;
    timeMillis = millis;
  }

  public long timeMillis() {
    return timeMillis;
  }

  public boolean isTime() {
    return kind >= TIME;
  }

  /**
   * By its shortest decimal, which is the number that was written down: 0.1 and not 0.10000000149.
   */
  public void setFloat(float value) {
    setDouble((short) value == value ? value : Double.parseDouble(Float.toString(value)));
  }

  public void setDouble(double value) {
    kind = Kind.DOUBLE.ordinal();
    number = Double.doubleToLongBits(value);
  }

  /** Takes a value as JSON libraries and Druid's expressions give them. */
  public void set(@Nullable Object value) throws BadValueException {
    if (value == null) {
      setNull();
    } else if (value instanceof String text) {
      byte[] utf8 = text.getBytes(UTF_8);
      setText(Bytes.withSlack(utf8), 0, utf8.length);
    } else if (value instanceof Boolean truth) {
      setBoolean(truth);
    } else if (value instanceof Long || value instanceof Integer) {
      setLong(((Number) value).longValue());
    } else if (value instanceof Double real) {
      setDouble(real);
    } else if (value instanceof Float real) {
      setFloat(real);
    } else {
      kind = Kind.OTHER.ordinal();
      other = value instanceof Object[] array ? Arrays.asList(array) : value;
    }
  }

  public byte[] bytes() {
    return bytes;
  }

  public int start() {
    return start;
  }

  public int length() {
    return length;
  }

  public long longValue() {
    return number;
  }

  public double doubleValue() {
    return Double.longBitsToDouble(number);
  }

  /** The elements if this is a list, else null. */
  public @Nullable List<?> list() {
    return kind() == Kind.OTHER && other instanceof List<?> list ? list : null;
  }

  public @Nullable Object toObject() {
    return switch (kind()) {
      case NULL -> null;
      case TEXT -> new String(bytes, start, length, UTF_8);
      case LONG -> Long.valueOf(number);
      case DOUBLE -> Double.valueOf(doubleValue());
      case BOOLEAN -> Boolean.valueOf(number != 0);
      case OTHER -> other;
    };
  }

  /** Java's text for the value. */
  public String text() {
    return String.valueOf(toObject());
  }

  /** The text of this field's value or of one of its elements, which must be a plain value. */
  public String plainText(Object value) throws BadValueException {
    if (value instanceof List || value instanceof Map || value instanceof Object[]) {
      throw bad("holds a nested list or object; pick its parts with a flattenSpec");
    }
    if (value instanceof StoredSketch || value instanceof SerializablePair) {
      throw bad("is a metric's stored state; read it with an aggregator of its own type");
    }
    return value instanceof byte[] binary
        ? Base64.getEncoder().encodeToString(binary)
        : value.toString();
  }

  /** An error that names this field and its value, followed by what is wrong with it. */
  public BadValueException bad(String complaint) {
    return new BadValueException(
        "field " + Messages.quote(name) + ": " + Messages.quote(text()) + " " + complaint);
  }
}
