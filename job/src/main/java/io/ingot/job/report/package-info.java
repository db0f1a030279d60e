/** What the commands print. */
package io.ingot.job.report;
