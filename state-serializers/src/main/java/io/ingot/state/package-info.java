/** Versioned serializers for every type in Flink's state or on its network. */
package io.ingot.state;
