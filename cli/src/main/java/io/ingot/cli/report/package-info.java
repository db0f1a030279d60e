/** What the commands print. */
package io.ingot.cli.report;
