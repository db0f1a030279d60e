/**
 * The commit log, and the one protocol by which batches and streams publish to every target.
 * docs/commit-log.md describes the design.
 */
package io.ingot.sink.commit;
