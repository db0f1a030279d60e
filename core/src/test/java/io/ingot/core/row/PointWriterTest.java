package io.ingot.core.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Dimension;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class PointWriterTest {
  private static @Nullable Object point(Map<String, Object> row) throws BadValueException {
    Map<String, Field> fields = new HashMap<>();
    DimensionWriter writer =
        new DimensionWriter(
            Dimension.spatial("at", List.of("x", "y")),
            name -> fields.computeIfAbsent(name, Field::new));
    for (Field field : fields.values()) {
      field.set(row.get(field.name()));
    }
    ByteSink out = new ByteSink();
    writer.write(out);
    return KeyValues.at(ColumnType.STRING, out.array(), 0);
  }

  @Test
  void aPointKeepsTheTextOfItsCoordinates() throws BadValueException {
    assertThat(point(Map.of("x", "52.50", "y", 13))).isEqualTo("52.50,13");
    assertThat(point(Map.of("at", "1,2", "x", 3, "y", 4))).isEqualTo("1,2");
    assertThat(point(Map.of("at", List.of(1.5, 2)))).isEqualTo("1.5,2");
    assertThat(point(Map.of("x", 3, "y", ""))).isNull();
  }

  @Test
  void whatTheIndexCannotHoldIsABadValue() {
    for (Map<String, Object> row :
        List.<Map<String, Object>>of(
            Map.of("at", "1,2,3"),
            Map.of("at", "1,NaN"),
            Map.of("x", "52,5", "y", 1),
            Map.of("x", 1, "y", 1e300))) {
      assertThatThrownBy(() -> point(row)).as("%s", row).isInstanceOf(BadValueException.class);
    }
  }
}
