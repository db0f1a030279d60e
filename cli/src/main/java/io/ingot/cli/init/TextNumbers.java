package io.ingot.cli.init;

import io.ingot.cli.init.InitOptions.DecimalMark;
import java.math.BigDecimal;
import java.util.IntSummaryStatistics;
import java.util.regex.Pattern;

/**
 * Tells whether a column's texts are all numbers with one decimal mark, and lose nothing as such.
 */
final class TextNumbers {
  private static final Pattern NULL = Pattern.compile("(?i)|null|none|nil|na|#?n/a|nan|\\\\N|-");
  private static final int MAX_LENGTH = 40;

  /** A leading zero or plus makes a code or a phone number, and 12e3 may be hexadecimal. */
  private static final String NUMBER =
      "-?(0|[1-9]\\d*+|[1-9]\\d{0,2}(G\\d{3})++|(?=M))(M\\d++)?((?<=M\\d{1,20})[eE]\\d{1,3}|[eE][+-]\\d{1,3})?";

  private final Pattern pattern;
  private final String mark;
  private final String grouping;
  private final IntSummaryStatistics lengths = new IntSummaryStatistics();
  private boolean fits = true;
  private boolean negatives;
  private boolean fractions;
  private boolean groups;
  private boolean exactAsDouble = true;

  TextNumbers(DecimalMark decimalMark) {
    mark = decimalMark == DecimalMark.POINT ? "." : ",";
    grouping = decimalMark == DecimalMark.POINT ? "," : ".";
    pattern =
        Pattern.compile(NUMBER.replace("G", "[" + grouping + "]").replace("M", "[" + mark + "]"));
  }

  /** Whether a text is what exports write for a missing number. */
  static boolean meansNull(String text) {
    return text.length() <= 4 && NULL.matcher(text).matches();
  }

  static boolean isExactAsDouble(BigDecimal number) {
    double rounded = number.doubleValue();
    return Double.isFinite(rounded) && BigDecimal.valueOf(rounded).compareTo(number) == 0;
  }

  void add(String text) {
    fits = fits && text.length() <= MAX_LENGTH && pattern.matcher(text).matches();
    if (fits) {
      String plain = text.replace(grouping, "").replace(mark, ".");
      BigDecimal number = new BigDecimal(plain);
      boolean whole = number.scale() == 0 && !plain.contains("e") && !plain.contains("E");
      lengths.accept(text.length());
      negatives |= number.signum() < 0;
      groups |= text.contains(grouping);
      fractions |= !whole;
      // Programs print a double with up to 17 digits, of which the last may differ from Java's.
      exactAsDouble &=
          number.precision() <= 15
              ? Double.isFinite(number.doubleValue())
              : (number.precision() <= 17 && number.scale() > 4) || isExactAsDouble(number);
      fits = !whole || number.unscaledValue().bitLength() < Long.SIZE;
    }
  }

  boolean fit() {
    return fits && (!fractions || exactAsDouble);
  }

  /** Codes get leading zeros to fill a fixed length, which quantities do not have. */
  boolean mayBePadded() {
    return fits
        && !fractions
        && !groups
        && !negatives
        && lengths.getMin() > 1
        && lengths.getMin() == lengths.getMax();
  }

  boolean hasFractions() {
    return fractions;
  }

  boolean hasGroups() {
    return groups;
  }
}
