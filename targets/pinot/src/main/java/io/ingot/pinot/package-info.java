/** The target {@code pinot}: segments for an offline table. */
package io.ingot.pinot;
