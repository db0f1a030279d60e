/** The operators that parse, audit, plan and roll up. */
package io.ingot.job.operator;
