/** The values of the record that is being read, and expressions over them. */
package io.ingot.core.field;
