package io.ingot.input.http;

import io.ingot.input.file.InputEntity;
import java.net.URI;
import org.apache.flink.core.fs.FSDataInputStream;

/** A file on a web server. Its streams notice a change by themselves. */
record HttpEntity(URI uri, HttpFetcher access, HttpVersion listed) implements InputEntity {
  @Override
  public FSDataInputStream open() {
    return new HttpStream(this, HttpStream.Retry.READING);
  }

  @Override
  public long length() {
    return listed.length();
  }

  @Override
  public String toString() {
    return HttpFetcher.nameOf(uri);
  }
}
