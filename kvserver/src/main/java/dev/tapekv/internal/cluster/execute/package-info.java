/** Runs an entry's requests against the store. */
package dev.tapekv.internal.cluster.execute;
