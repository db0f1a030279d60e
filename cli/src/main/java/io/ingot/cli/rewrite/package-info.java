/** Writes stored segments anew, to compact them or to delete rows. */
package io.ingot.cli.rewrite;
