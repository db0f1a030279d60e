package io.ingot.core.field;

import io.ingot.core.Messages;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Utf8;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;

/** Conversions that the binary formats share. */
public final class BinaryValues {
  /** The deepest nesting of lists and objects in a row. */
  public static final int MAX_DEPTH = 500;

  private BinaryValues() {}

  /**
   * Takes a value that cannot be used: the field becomes null, and its row is kept as a bad row.
   */
  @FunctionalInterface
  public interface Spoiler {
    void spoil(Field field, BadValueException flaw);
  }

  /** Sets text from bytes that the field may keep until its next value. */
  public static void setText(Field field, byte[] bytes, int from, int length, Spoiler spoiler) {
    boolean hasSlack = bytes.length - from - length >= Bytes.SLACK;
    byte[] text = hasSlack ? bytes : Arrays.copyOfRange(bytes, from, from + length + Bytes.SLACK);
    int start = hasSlack ? from : 0;
    if (Utf8.isValid(text, start, start + length)) {
      field.setText(text, start, start + length);
    } else {
      spoiler.spoil(
          field,
          new BadValueException("field " + Messages.quote(field.name()) + " is not valid UTF-8"));
    }
  }

  /**
   * Bytes that have no meaning in their format: text if the spec says so. Else a dimension gets
   * them in Base64.
   */
  public static void setBytes(
      Field field, byte[] bytes, int from, int length, boolean asText, Spoiler spoiler)
      throws BadValueException {
    if (asText) {
      setText(field, bytes, from, length, spoiler);
    } else {
      field.set(Arrays.copyOfRange(bytes, from, from + length));
    }
  }

  public static void setUnsigned(Field field, long bits) throws BadValueException {
    field.set(bits >= 0 ? (Object) bits : new BigInteger(Long.toUnsignedString(bits)));
  }

  /** Reads a field's decimal from big-endian two's complement. */
  public static BigDecimal decimal(Field field, byte[] unscaled, int scale)
      throws BadValueException {
    if (unscaled.length == 0 || unscaled.length > Numbers.MAX_CHARACTERS / 3) {
      throw new BadValueException(
          "field "
              + Messages.quote(field.name())
              + " is a decimal of "
              + Messages.count(unscaled.length, "byte"));
    }
    return new BigDecimal(new BigInteger(unscaled), scale);
  }

  /**
   * Whether a double keeps every digit of a decimal. Druid passes some decimals through a double,
   * which sets their text. Ingot follows it only where that changes no value.
   */
  public static boolean fitsDouble(BigDecimal decimal) {
    double real = decimal.doubleValue();
    return Math.abs(real) < 0x1p53
        && (decimal.precision() <= Numbers.EXACT_DIGITS
            || BigDecimal.valueOf(real).compareTo(decimal) == 0);
  }

  public static String uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }

  public static BadValueException tooDeep() {
    return new BadValueException("the row is nested deeper than " + MAX_DEPTH + " levels");
  }
}
