/** Applies committed entries in order. */
package dev.tapekv.internal.cluster.replica;
