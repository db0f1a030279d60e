package io.ingot.io.storage;

import io.ingot.core.IngotException;

/** A file that is written only once already exists, with other bytes. */
public final class FileConflictException extends IngotException {
  private static final long serialVersionUID = 1L;

  FileConflictException(Location file) {
    super(file + " already exists with other contents, and is never written twice");
  }
}
