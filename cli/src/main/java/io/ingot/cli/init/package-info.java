/** Writes a spec from a sample of the data. */
package io.ingot.cli.init;
