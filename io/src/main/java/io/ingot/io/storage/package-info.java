/** Files on local disk, S3 and HDFS, and the small JSON files that Ingot keeps there. */
package io.ingot.io.storage;
