/** Copies a whole store to a member that the log can no longer bring up to date. */
package dev.tapekv.internal.cluster.snapshot;
