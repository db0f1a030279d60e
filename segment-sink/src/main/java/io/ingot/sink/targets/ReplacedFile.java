package io.ingot.sink.targets;

import org.jspecify.annotations.Nullable;

/**
 * A stored file of which queries see only a part, or nothing.
 *
 * @param file its path or URI
 * @param removable whether later segments cover all of it, so that the table can do without it
 * @param unreadable why Ingot cannot fetch the file, or null if it can
 */
public record ReplacedFile(String file, boolean removable, @Nullable String unreadable) {}
