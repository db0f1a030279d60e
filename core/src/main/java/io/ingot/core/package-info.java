/** Types that every module shares: errors, secrets, messages and the memory budget. */
package io.ingot.core;
