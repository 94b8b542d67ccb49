/**
 * Replication, on Apache Ratis. A request's path:
 *
 * <pre>
 * ReplicatedBackend ─▶ Proposer ─▶ the leader's Sequencer (through Peers) ─▶ Raft ─▶ every member's Replica ─▶ store
 * </pre>
 *
 * Only the leader executes a write. Its records and its result are the entry, and the member that took the request
 * answers when it applies that. A read is not shipped, but waits until the leader has confirmed how far the log is
 * committed, which makes it linearizable.
 */
package dev.tapekv.internal.cluster;
