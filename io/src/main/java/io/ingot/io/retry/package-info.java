/** Tells failures that may pass from those that last, and waits for the former. */
package io.ingot.io.retry;
