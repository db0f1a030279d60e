package io.ingot.job.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.audit.Reject;
import io.ingot.core.field.DistinctValues;
import io.ingot.core.field.Lookups;
import io.ingot.core.row.RowValues;
import io.ingot.core.time.Window;
import io.ingot.job.message.KafkaRecords;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.Records;
import io.ingot.job.parse.RowReader;
import io.ingot.job.source.FileSplit;
import io.ingot.job.spec.SpecContext;
import io.ingot.job.spec.SpecReader;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Reads text by a spec, with no Flink. In the spec's parts, single quotes stand for double ones.
 */
final class TextInput implements RowReader.Output {
  /** Each stored row's dimensions, with "|" between them. */
  final List<String> rows = new ArrayList<>();

  final List<Reject> rejects = new ArrayList<>();
  private final Path folder;
  private final ReadSpec spec;

  /** The timestamp is the field t, in milliseconds. */
  TextInput(Path folder, String inputFormat, String dimensions) throws IOException {
    this.folder = folder;
    String json =
        """
        {'type': 'index_parallel', 'spec': {
          'ioConfig': {'type': 'index_parallel', 'inputSource': {'type': 'inline', 'data': 'x'},
            'inputFormat': {%s}},
          'dataSchema': {'dataSource': 'd', 'timestampSpec': {'column': 't', 'format': 'millis'},
            'dimensionsSpec': {'dimensions': [%s]}, 'granularitySpec': {'rollup': false}}}}
        """
            .formatted(inputFormat, dimensions);
    Path file = Files.writeString(folder.resolve("spec.json"), json.replace('\'', '"'));
    spec =
        SpecReader.read(
                Location.of(file), new SpecContext(Lookups.NONE, Location::new, warning -> {}))
            .read();
  }

  TextInput file(String text) throws IOException {
    return file("in", text.getBytes(UTF_8), 7);
  }

  /** Two readers take turns at the splits, so that each also starts in mid-file. */
  TextInput file(String name, byte[] bytes, long splitBytes) throws IOException {
    clear();
    try (Records<FileSplit> first = FileRecords.open(spec, this, folder);
        Records<FileSplit> second = FileRecords.open(spec, this, folder)) {
      List<FileSplit> splits = part(name, bytes).splits(splitBytes);
      for (int i = 0; i < splits.size(); i++) {
        (i % 2 == 0 ? first : second).read(splits.get(i));
      }
    }
    return this;
  }

  private InputPart part(String name, byte[] bytes) throws IOException {
    Location file = Location.of(Files.write(folder.resolve(name), bytes));
    return new InputPart(spec, List.of(FileSplit.of(file.entry(), true)));
  }

  TextInput inline(String text) throws IOException {
    clear();
    ReadSpec inline =
        spec.reading(
            new InputFormat.Inline((InputFormat.Text) spec.format(), text), spec.timeColumn());
    try (Records<FileSplit> records = FileRecords.open(inline, this, folder)) {
      records.read(part("unread.gz", new byte[0]).whole().get(0));
    }
    return this;
  }

  TextInput record(String value) {
    return record(value.getBytes(UTF_8));
  }

  TextInput record(byte[] value) {
    clear();
    new KafkaRecords(spec, this).read(new ConsumerRecord<>("topic", 0, 0, null, value));
    return this;
  }

  private void clear() {
    rows.clear();
    rejects.clear();
  }

  List<Long> badLines() {
    return rejects.stream().map(Reject::place).toList();
  }

  @Override
  public boolean accepts(long time) {
    return true;
  }

  @Override
  public void row(Window bucket, long time, byte[] row, long keyHash, DistinctValues distinct) {
    rows.add(
        new RowValues(spec.schema())
            .of(row, 0, distinct).values().stream()
                .skip(1)
                .map(String::valueOf)
                .collect(Collectors.joining("|")));
  }

  @Override
  public void reject(Reject reject) {
    rejects.add(reject);
  }

  @Override
  public boolean proceed(long storedBytes) {
    return true;
  }
}
