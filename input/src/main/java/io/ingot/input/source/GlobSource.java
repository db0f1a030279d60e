package io.ingot.input.source;

import java.io.IOException;
import java.util.List;

/** Files, folders and globs, each of which must match something. */
public record GlobSource(List<String> patterns, FileSelection selection) implements InputSource {
  @Override
  public void addTo(InputLister lister) throws IOException {
    for (String pattern : patterns) {
      lister.addMatches(pattern, selection);
    }
  }
}
