/** Counts what became of the input rows, and decides whether a job may commit. */
package io.ingot.core.audit;
