/** A spec's JSON, with the path of each value for messages. */
package io.ingot.core.spec;
