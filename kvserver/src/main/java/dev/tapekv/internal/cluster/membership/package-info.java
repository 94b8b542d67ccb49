/** Founding a cluster, and adding and removing its members. */
package dev.tapekv.internal.cluster.membership;
