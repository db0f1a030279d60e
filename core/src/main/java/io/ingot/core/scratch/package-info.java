/** Arrays that move to mapped files when a memory budget is used up. */
package io.ingot.core.scratch;
