/**
 * Replication, on Apache Ratis. A request's path:
 *
 * <pre>
 * ReplicatedBackend ─▶ Proposer ─▶ Raft (the leader's, through Peers) ─▶ every member's Replica ─▶ Applier ─▶ store
 * </pre>
 *
 * The member that took a request answers it when it applies the entry itself, so no result crosses the network. A read
 * is not shipped, but waits for an entry that was proposed after it arrived, which makes it linearizable.
 */
package dev.tapekv.internal.cluster;
