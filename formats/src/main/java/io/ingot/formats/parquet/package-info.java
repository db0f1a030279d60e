/** Parquet files as input. */
package io.ingot.formats.parquet;
