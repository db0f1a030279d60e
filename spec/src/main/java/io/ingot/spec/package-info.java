/** Reads Druid's task and supervisor specs into a plan. */
package io.ingot.spec;
