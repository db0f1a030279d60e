package io.ingot.input.text;

import com.google.common.base.Splitter;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.field.Numbers;
import java.math.BigInteger;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.druid.java.util.common.parsers.ParserUtils;

/** Druid's {@code tryParseNumbers}, except that it never rounds a whole number or overflows. */
final class NumberGuesser {
  private static final Pattern WHOLE = Pattern.compile("-?\\d+");

  private final Function<String, Object> druid;

  /** Values come here with their lists already split at the delimiter. */
  NumberGuesser(String listDelimiter) {
    druid = ParserUtils.getTransformationFunction(listDelimiter, Splitter.on(listDelimiter), true);
  }

  /** Turns a field's text into a number, if it looks like one. */
  void convert(Field field) throws BadValueException {
    byte[] bytes = field.bytes();
    int start = field.start();
    if (field.length() == 0 || bytes[start] > '9' || bytes[start] < '+') {
      return;
    }
    long plain = Numbers.plainLong(bytes, start, start + field.length());
    // Druid leaves some numbers with leading zeros as text.
    if (plain != Numbers.NOT_PLAIN && (plain == 0 || bytes[plain < 0 ? start + 1 : start] != '0')) {
      field.setLong(plain);
    } else if (guess(field.text()) instanceof Number number) {
      field.set(number);
    }
  }

  /** A number, or else the text itself. */
  Object guess(String text) {
    Object value = text.length() > Numbers.MAX_CHARACTERS ? text : druid.apply(text);
    if (value instanceof Double && WHOLE.matcher(text).matches()) {
      return new BigInteger(text);
    }
    return value instanceof Double real && real.isInfinite() ? text : value;
  }
}
