package io.ingot.acceptance.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import io.ingot.acceptance.harness.BareReader;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.servers.Servers;
import io.ingot.core.IngotException;
import io.ingot.core.column.ShardBuilder;
import io.ingot.core.row.Block;
import io.ingot.core.row.Rows;
import io.ingot.core.scratch.Scratch;
import io.ingot.core.time.Window;
import io.ingot.input.file.FileSplitCodec;
import io.ingot.io.storage.Location;
import io.ingot.io.storage.StoredJson;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.source.UnreadSplitsCodec;
import io.ingot.kafka.source.KnownPartitionsCodec;
import io.ingot.kafka.source.PartitionSplitCodec;
import io.ingot.sink.dictionary.DictionaryVersion;
import io.ingot.state.Codec;
import io.ingot.state.CommitCodec;
import io.ingot.state.SegmentFileCodec;
import io.ingot.state.ShardBlockCodec;
import io.ingot.state.ShardPlanCodec;
import io.ingot.state.SlotBlockCodec;
import io.ingot.state.TallyCodec;
import io.ingot.state.WindowCodec;
import io.ingot.state.WindowKeyCodec;
import io.ingot.state.WindowSummaryCodec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;

/**
 * What is fuzzed. Any input gives a result or one of Ingot's own errors, and anything else that is
 * thrown is a finding.
 */
enum FuzzTarget {
  JSON {
    @Override
    void read(byte[] input) throws IOException {
      readRows(Specs.JSON, input);
    }

    @Override
    List<byte[]> seeds() {
      return texts(
          "{\"ts\":\"2024-03-01T01:02:03.004+05:30\",\"d\":\"a\\u00e9\\n\",\"n\":-12,\"x\":1.5e3,\"u\":[\"a\",1,null],\"o\":{\"p\":[true,{\"q\":2}]}}\n{\"ts\":1709251200000,\"s\":\"AQMDAAAazJMFoYa9y3/5FQ==\",\"h\":\"AgEHDAMIAQDL18IE\",\"y\":\"AQAAAQAAAAFzBQ==\",\"n\":\"1,200\"}\r\n");
    }
  },

  DELIMITED {
    @Override
    void read(byte[] input) throws IOException {
      readRows(Specs.DELIMITED, input);
    }

    @Override
    List<byte[]> seeds() {
      String csv =
          "ts,d,n,x,u\n2024-03-01 01:02:03 PST,\"a \"\"b\"\"\n c\",12,1.5,a|b\r\n1709251200000,é,,-2e3,\n";
      return texts(csv, csv.replace(',', '\t'));
    }
  },

  AVRO {
    @Override
    void read(byte[] input) throws IOException {
      readRows(Specs.AVRO, input);
    }

    @Override
    List<byte[]> seeds() throws IOException {
      return List.of(Files.readAllBytes(Specs.avroFile()));
    }
  },

  PARQUET {
    @Override
    void read(byte[] input) throws IOException {
      readRows(Specs.PARQUET, input);
    }

    @Override
    List<byte[]> seeds() {
      return Stream.of("uncompressed", "snappy", "zstd", "gzip", "lz4_raw")
          .flatMap(
              codec -> Stream.of("V1", "V2").map(version -> Specs.parquetBytes(codec, version)))
          .toList();
    }
  },

  SPEC {
    @Override
    void read(byte[] input) throws IOException {
      // These keys name servers, which the reader would ask.
      if (!Pattern.compile("controller|metastore|descriptor|\\\\u")
          .matcher(new String(input, UTF_8))
          .find()) {
        BareReader.spec(Files.write(Specs.FOLDER.resolve("fuzzed.json"), input));
      }
    }

    @Override
    List<byte[]> seeds() throws IOException {
      return Stream.concat(
              SpecEdits.SPECS.stream().map(spec -> spec.toString().getBytes(UTF_8)),
              IntStream.range(0, 100)
                  .mapToObj(n -> new byte[] {(byte) n, 0, (byte) n, 0, (byte) n}))
          .toList();
    }
  },

  /** The first byte picks one of the kinds of state, or a record in deep storage. */
  STORED {
    @Override
    void read(byte[] input) throws IOException {
      int kind = input.length == 0 ? 0 : input[0] & 0xFF;
      byte[] rest = Arrays.copyOfRange(input, Math.min(1, input.length), input.length);
      try {
        if (kind < CODECS.size()) {
          CODECS.get(kind).deserialize(CODECS.get(kind).getVersion(), rest);
        } else if (kind == CODECS.size()) {
          StoredJson.read(
              Location.of(Files.write(Specs.FOLDER.resolve("record.json"), rest)),
              "dictionary",
              DictionaryVersion.class);
        }
      } catch (IOException e) {
        throw new IngotException("damaged", e);
      }
    }

    @Override
    List<byte[]> seeds() throws IOException {
      List<byte[]> seeds = new ArrayList<>();
      for (String line :
          Files.readAllLines(
              Servers.PROJECT.resolve("state-serializers/src/test/resources/stored-bytes.txt"))) {
        int kind =
            CODECS.stream()
                .map(codec -> codec.getClass().getSimpleName())
                .toList()
                .indexOf(line.split(" ")[0]);
        byte[] saved = HexFormat.of().parseHex(line.split(" ")[2]);
        DataInputDeserializer in = new DataInputDeserializer(saved);
        TypeSerializerSnapshot.readVersionedSnapshot(in, getClass().getClassLoader());
        seeds.add(
            Bytes.concat(
                new byte[] {(byte) kind},
                Arrays.copyOfRange(saved, in.getPosition(), saved.length)));
      }
      seeds.add(
          Bytes.concat(
              new byte[] {(byte) CODECS.size()},
              Files.readAllBytes(
                  Job.find(
                          Servers.PROJECT.resolve("acceptance/src/test/resources/dictionaries"),
                          "0+-.*")
                      .get(0))));
      return seeds;
    }
  };

  /** A few bytes of Parquet can rightly hold billions of rows. */
  private static final long MAX_ROWS = 10_000;

  /** Saved findings go by the places in this list, so it only grows at its end. */
  private static final List<Codec<?>> CODECS =
      List.of(
          new CommitCodec(),
          new SegmentFileCodec(),
          new ShardBlockCodec(),
          new ShardPlanCodec(),
          new SlotBlockCodec(),
          new TallyCodec(),
          new WindowCodec(),
          new WindowKeyCodec(),
          new WindowSummaryCodec(),
          new FileSplitCodec(),
          new UnreadSplitsCodec(),
          new PartitionSplitCodec(),
          new KnownPartitionsCodec());

  abstract void read(byte[] input) throws IOException;

  /** Good inputs to start from. */
  abstract List<byte[]> seeds() throws IOException;

  /** Whether the input gave a result. */
  final boolean accepts(byte[] input) throws IOException {
    try {
      read(input);
      return true;
    } catch (IngotException e) {
      return false;
    }
  }

  private static List<byte[]> texts(String... texts) {
    return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toList();
  }

  /**
   * The input's length picks the spec. However the file is cut, its rows must be the same, and must
   * sort.
   */
  private static void readRows(List<IngestPlan> specs, byte[] input) throws IOException {
    IngestPlan spec = specs.get(input.length % specs.size());
    Path file = Files.write(Specs.FOLDER.resolve("input"), input);
    Block whole = new BareReader(spec, MAX_ROWS).read(file, Integer.MAX_VALUE);
    Block cut = new BareReader(spec, MAX_ROWS).read(file, input.length / 2 + 1);
    if (count(whole) != count(cut)) {
      throw new AssertionError(count(whole) + " rows in one piece, and " + count(cut) + " in two");
    }
    if (whole.length() > 0) {
      ShardBuilder shard =
          new ShardBuilder(
              spec.rows().schema(), Window.of(0, 1), new Scratch(Long.MAX_VALUE, Specs.FOLDER));
      shard.add(whole);
      shard.sort();
    }
  }

  private static int count(Block rows) {
    int count = 0;
    for (int row = 0; row < rows.length(); row += Rows.length(rows.bytes(), row)) {
      count++;
    }
    return count;
  }
}
