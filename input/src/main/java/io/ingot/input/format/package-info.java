/** The interfaces that an input format implements, and what all formats share. */
package io.ingot.input.format;
