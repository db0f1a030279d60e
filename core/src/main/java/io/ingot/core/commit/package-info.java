/** What the sink hands from its writers to its committer. */
package io.ingot.core.commit;
