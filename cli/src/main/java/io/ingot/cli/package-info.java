/** The commands and their options. */
package io.ingot.cli;
