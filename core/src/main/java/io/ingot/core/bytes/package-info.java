/** Reading, writing and hashing bytes without allocation. */
package io.ingot.core.bytes;
