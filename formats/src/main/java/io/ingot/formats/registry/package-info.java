/** A client for schema registries with Confluent's API. */
package io.ingot.formats.registry;
