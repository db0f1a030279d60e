package io.ingot.sink.dictionary;

import java.util.List;
import java.util.stream.Stream;

/**
 * One version of a dictionary. The n-th value of partition p has the id {@code n * partitions + p}.
 *
 * @param id tells the dictionary from any other that has had its name
 * @param partitions each one's sections, in order
 */
public record DictionaryVersion(String id, long number, List<List<Section>> partitions) {
  public long values() {
    return sections().mapToLong(Section::count).sum();
  }

  Stream<Section> sections() {
    return partitions.stream().flatMap(List::stream);
  }
}
