/** A stream's state folder, and how a stream starts from it. */
package io.ingot.cli.stream;
