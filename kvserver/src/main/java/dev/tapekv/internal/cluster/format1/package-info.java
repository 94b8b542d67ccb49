/**
 * Feature level 1, where an entry holds commands and every member executes them, as the first release does. It serves
 * during a rolling upgrade, and for the entries that such a cluster has left in its log.
 */
package dev.tapekv.internal.cluster.format1;
