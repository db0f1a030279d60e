package io.ingot.core.field;

import org.jspecify.annotations.Nullable;

/**
 * A field's value that was read from a complex column of a segment.
 *
 * @param typeName Druid's name for the column type
 */
public record StoredSketch(String typeName, byte[] bytes) {
  /** The field's value if it is one, else null. Aggregators of another type cannot use it. */
  public static @Nullable StoredSketch in(Field field, String wantedType) throws BadValueException {
    if (field.kind() != Field.Kind.OTHER || !(field.toObject() instanceof StoredSketch sketch)) {
      return null;
    }
    // Druid has several names for each type, such as thetaSketchMerge.
    if (!sketch.typeName.startsWith(wantedType)) {
      throw field.bad("is not a " + wantedType);
    }
    return sketch;
  }

  @Override
  public String toString() {
    return "a stored " + typeName;
  }
}
