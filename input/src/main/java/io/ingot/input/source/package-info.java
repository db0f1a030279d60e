/** The interfaces that an input source implements, and the listing of files. */
package io.ingot.input.source;
