/** Avro, in files and in a topic. */
package io.ingot.formats.avro;
