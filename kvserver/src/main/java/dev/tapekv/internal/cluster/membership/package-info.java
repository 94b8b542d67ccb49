/** Who the members are: founding a cluster, adding and removing them, replacing a dead leader, and telling clients. */
package dev.tapekv.internal.cluster.membership;
