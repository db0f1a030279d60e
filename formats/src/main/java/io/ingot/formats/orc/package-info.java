/** ORC files as input. */
package io.ingot.formats.orc;
