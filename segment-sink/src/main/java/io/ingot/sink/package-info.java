/** The two-phase-commit sink: it gathers shards, builds their files, and commits them. */
package io.ingot.sink;
