/** The HTTP client for every service that Ingot talks to. */
package io.ingot.sink.http;
