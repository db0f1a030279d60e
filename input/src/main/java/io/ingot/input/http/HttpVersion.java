package io.ingot.input.http;

import io.ingot.input.file.InputEntity;
import java.io.Serializable;
import java.net.http.HttpHeaders;

/**
 * What a server's headers say about the version of a file. A text is empty where they say nothing.
 *
 * @param lastModified kept only if it lies before the answer, as a file can change again within its
 *     last second
 */
record HttpVersion(String etag, String lastModified, long length) implements Serializable {
  static final HttpVersion UNKNOWN = new HttpVersion("", "", InputEntity.UNKNOWN_LENGTH);

  private static final String ETAG = "ETag";
  private static final String LAST_MODIFIED = "Last-Modified";

  static HttpVersion of(HttpHeaders headers, long length) {
    String modified = headers.firstValue(LAST_MODIFIED).orElse("");
    boolean settled = !headers.allValues("Date").contains(modified);
    return new HttpVersion(headers.firstValue(ETAG).orElse(""), settled ? modified : "", length);
  }

  boolean hasValidator() {
    return !etag.isEmpty() || !lastModified.isEmpty();
  }

  /** Whether an answer is for another version. */
  boolean differsFrom(HttpHeaders headers, long otherLength) {
    return (!etag.isEmpty() && !headers.firstValue(ETAG).orElse(etag).equals(etag))
        || (!lastModified.isEmpty()
            && !headers.firstValue(LAST_MODIFIED).orElse(lastModified).equals(lastModified))
        || (length >= 0 && otherLength >= 0 && length != otherLength);
  }

  /** Whether an answer is sure to have the same bytes. A weak ETag does not promise that. */
  boolean isConfirmedBy(HttpHeaders headers) {
    return (!etag.isEmpty() && !etag.startsWith("W/") && headers.allValues(ETAG).contains(etag))
        || (!lastModified.isEmpty() && headers.allValues(LAST_MODIFIED).contains(lastModified));
  }

  /** A text that is the same for a rerun on the same version. */
  String identity() {
    return length + " " + (etag.isEmpty() ? lastModified : etag);
  }
}
