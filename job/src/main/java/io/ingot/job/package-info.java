/** The job graph, and the tables that a job writes. */
package io.ingot.job;
