/** The binary row, and the buffers and tables that hold rows. */
package io.ingot.core.row;
