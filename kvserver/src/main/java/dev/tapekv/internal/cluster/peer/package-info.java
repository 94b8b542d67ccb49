/** Calls from one member to another, beside those of Raft. */
package dev.tapekv.internal.cluster.peer;
