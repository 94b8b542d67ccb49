/** What only the leader does: it executes writes, puts what came of them in the log, and vouches for reads. */
package dev.tapekv.internal.cluster.lead;
