/** The HTTP client for every service that Ingot talks to. */
package io.ingot.io.http;
