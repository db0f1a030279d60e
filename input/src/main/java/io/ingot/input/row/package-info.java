/** Takes a record's fields through transforms and filters to a binary row. */
package io.ingot.input.row;
