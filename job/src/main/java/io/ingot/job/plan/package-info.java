/** The typed plan, which stands between a front end and the job graph. */
package io.ingot.job.plan;
