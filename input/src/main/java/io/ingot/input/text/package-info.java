/** JSON, CSV, TSV and regex input. */
package io.ingot.input.text;
