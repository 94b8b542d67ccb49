/** Starts, sets up and asks Apache Ratis. */
package dev.tapekv.internal.cluster.raft;
