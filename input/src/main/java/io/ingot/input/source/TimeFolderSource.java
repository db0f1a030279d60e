package io.ingot.input.source;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The folders of some times, such as {@code y=2024/m=03/d=01}, under one root.
 *
 * @param filePattern what a file's whole URI must match
 */
public record TimeFolderSource(String root, List<String> folders, Pattern filePattern)
    implements InputSource {
  @Override
  public void addTo(InputLister lister) throws IOException {
    lister.addTimeFolders(this);
  }
}
