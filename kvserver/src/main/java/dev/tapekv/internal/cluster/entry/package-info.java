/** The bytes of the entries in the Raft log. */
package dev.tapekv.internal.cluster.entry;
