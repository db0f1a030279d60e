/** Protobuf in a topic. */
package io.ingot.formats.protobuf;
