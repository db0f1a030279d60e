package io.ingot.input.file;

import io.ingot.core.spec.SpecNode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A source's {@code systemFields}, which tell each row where its file is.
 *
 * @param names those that the spec asks for
 */
public record SystemFields(List<String> names) {
  private static final String URI = "__file_uri";
  private static final String PATH = "__file_path";
  private static final String BUCKET = "__file_bucket";

  public static final List<String> ALL = List.of(URI, PATH, BUCKET);

  /** One file's values, by the field's name. */
  public Map<String, @Nullable String> of(String uri, String path, @Nullable String bucket) {
    Map<String, @Nullable String> values = new TreeMap<>();
    values.put(URI, uri);
    values.put(PATH, path);
    values.put(BUCKET, bucket);
    values.keySet().retainAll(names);
    return values;
  }

  /** The fields that an {@code inputSource} asks for. */
  public static SystemFields read(SpecNode source) {
    return new SystemFields(
        source.get("systemFields").list().stream()
            .map(name -> name.choice("", SystemFields.ALL))
            .toList());
  }
}
