/** Input files, their compression, and the splits that they are cut into. */
package io.ingot.input.file;
