package io.ingot.input.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.input.file.InputFile;
import io.ingot.input.file.SystemFields;
import io.ingot.input.source.InputLister;
import io.ingot.input.source.InputSource;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.net.URI;
import java.util.List;

/** Druid's {@code http} input source. Each address is a file, which one reader reads whole. */
record HttpSource(List<URI> uris, HttpFetcher access, SystemFields systemFields)
    implements InputSource {
  @Override
  public void addTo(InputLister lister) {
    for (URI uri : uris) {
      String name = HttpFetcher.nameOf(uri);
      HttpEntity entity = new HttpEntity(uri, access, probe(uri));
      // The query tells files apart, but it may hold a secret.
      String address = "http " + Hashing.sha256().hashString(uri.toString(), UTF_8);
      lister.add(
          address,
          address + " " + entity.listed().identity(),
          new InputFile(new Location(name), entity, systemFields.of(name, uri.getPath(), null)),
          Math.max(0, entity.length()));
    }
  }

  /** With a GET that is dropped after its headers, as many servers and signed URLs refuse HEAD. */
  private HttpVersion probe(URI uri) {
    try (HttpStream stream =
        new HttpStream(
            new HttpEntity(uri, access, HttpVersion.UNKNOWN), HttpStream.Retry.LISTING)) {
      return stream.version();
    } catch (IOException e) {
      throw new IngotException(
          "cannot read " + HttpFetcher.nameOf(uri) + ": " + Messages.cause(e), e);
    }
  }

  @Override
  public String toString() {
    return uris.stream().map(HttpFetcher::nameOf).toList().toString();
  }
}
