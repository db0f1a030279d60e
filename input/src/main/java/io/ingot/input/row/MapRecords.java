package io.ingot.input.row;

import io.ingot.core.audit.Reject;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Map;
import java.util.Set;

/** Reads rows that are already Java maps. */
public final class MapRecords implements Records<Map<String, ?>>, RowReader.Row {
  private final InputFields fields = new InputFields();
  private final Flattener flattener;
  private final RowReader rows;
  private final String source;
  private Map<String, ?> record = Map.of();
  private long number;

  /** The source's name is for rejects. */
  public MapRecords(RowSpec spec, FlattenSpec flatten, RowReader.Output output, String source) {
    this.source = source;
    flattener = Flattener.ofValues(flatten, fields);
    rows = new RowReader(spec, fields, flattener, output);
  }

  @Override
  public RowReader rows() {
    return rows;
  }

  @Override
  public void read(Map<String, ?> next) {
    record = next;
    number++;
    rows.take(this);
  }

  @Override
  public boolean fill() throws BadValueException {
    for (Map.Entry<String, ?> entry : record.entrySet()) {
      Field field = fields.offer(entry.getKey());
      if (field != null && entry.getValue() instanceof Instant time) {
        field.setTime(time.toEpochMilli());
      } else if (field != null) {
        field.set(entry.getValue() instanceof Set<?> set ? new ArrayList<>(set) : entry.getValue());
      }
    }
    flattener.flatten();
    return true;
  }

  @Override
  public Reject reject(String reason, boolean kept) {
    return new Reject(source, Reject.IN_TABLE, number, reason, kept, fields.describe());
  }
}
