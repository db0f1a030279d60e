package io.ingot.input.text;

import io.ingot.core.Messages;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.input.chunk.Transcoding;
import io.ingot.input.row.InputFields;
import java.util.regex.Pattern;

/** Decides what bytes that are not text cost: the value that holds them, if anything reads it. */
final class MalformedText {
  private static final Pattern NOT_ASCII = Pattern.compile("\\P{ASCII}+");

  private final InputFields fields;
  private final String complaint;

  MalformedText(InputFields fields, String charset) {
    this.fields = fields;
    complaint =
        " is not valid "
            + charset
            + "; set \"encoding\" in the inputFormat or parser to the input's charset, such as windows-1252";
  }

  /** For a record that is not text at all. */
  static BadValueException notText() {
    return new BadValueException(
        "the text is not valid UTF-8; set \"encoding\" in the inputFormat or parser to its charset, or if the file is compressed give it its suffix");
  }

  static boolean isIn(String text) {
    return text.indexOf(Transcoding.MALFORMED) >= 0;
  }

  /** A name as Druid and its sampler spell it. */
  static String asInDruid(String name) {
    return name.replace(Transcoding.MALFORMED, '\uFFFD');
  }

  void spoil(Field field) {
    fields.spoil(field, new BadValueException("field " + Messages.quote(field.name()) + complaint));
  }

  /** Spoils a field whose value holds {@link Transcoding#MALFORMED}, at any depth. */
  void check(Field field) {
    if (isIn(field.text())) {
      spoil(field);
    }
  }

  /** Whether a malformed name may be one that the spec reads, in another charset. */
  boolean resemblesWanted(String name) {
    String outline = outline(name);
    return fields.wanted().stream().anyMatch(wanted -> outline(wanted).equals(outline));
  }

  private static String outline(String name) {
    return NOT_ASCII.matcher(name).replaceAll("\uFFFD");
  }

  BadValueException badName(String name) {
    return new BadValueException("the name " + Messages.quote(asInDruid(name)) + complaint);
  }
}
