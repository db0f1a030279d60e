/** Cuts text into chunks of whole records. */
package io.ingot.input.chunk;
