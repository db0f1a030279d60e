/** The columns of a table. */
package io.ingot.core.schema;
