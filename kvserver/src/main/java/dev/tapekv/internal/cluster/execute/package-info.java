/** Requests that wait for the cluster, and how commands run away from their connections. */
package dev.tapekv.internal.cluster.execute;
