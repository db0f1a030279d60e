package io.ingot.job.operator;

import io.ingot.core.bytes.KeyHash;
import io.ingot.core.field.DistinctValues;
import io.ingot.core.partition.SlotBlock;
import io.ingot.core.partition.Summarizer;
import io.ingot.core.row.BlockBuffers;
import io.ingot.core.row.IdRequests;
import io.ingot.core.schema.Schema;
import java.util.List;
import java.util.function.Consumer;

/**
 * Gathers a parser's requests for ids into blocks. A block's slot is its dictionary and partition.
 */
final class RequestBuffers implements DistinctValues.Taker {
  private final IdRequests requests;
  private final Summarizer summarizer;
  private final BlockBuffers blocks;
  private final int[] dictionaryOfMetric;
  private final int slots;
  private int tag;
  private byte[] row = {};
  private long keyHash;

  RequestBuffers(Schema schema, Tuning tuning, Summarizer summarizer, Consumer<SlotBlock> output) {
    this.summarizer = summarizer;
    requests = new IdRequests(schema);
    List<String> dictionaries = schema.dictionaries();
    dictionaryOfMetric =
        schema.metrics().stream()
            .mapToInt(
                metric ->
                    metric.dictionary() == null ? -1 : dictionaries.indexOf(metric.dictionary()))
            .toArray();
    slots = dictionaries.size() * IdRequests.PARTITIONS;
    blocks = SlotBuffers.blocks(tuning, slots, summarizer::window, output);
  }

  void add(int windowTag, byte[] encoded, long hash, DistinctValues values) {
    tag = windowTag;
    row = encoded;
    keyHash = hash;
    values.forEach(this);
    summarizer.addStoredIds(tag, hash, values.storedIds());
  }

  @Override
  public void take(int metric, byte[] bytes, int from, int length) {
    int slot =
        dictionaryOfMetric[metric] * IdRequests.PARTITIONS
            + requests.partitionOf(bytes, from, length);
    blocks.add(tag * slots + slot, requests.request(row, metric, bytes, from, length), 0);
    summarizer.addId(tag, keyHash + KeyHash.of(bytes, from, length) + metric);
  }

  void flush() {
    blocks.flush();
  }
}
