/** Gathers requests into entries, and sends them to the leader. */
package dev.tapekv.internal.cluster.propose;
