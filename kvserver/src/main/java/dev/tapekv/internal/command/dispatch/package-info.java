/** Decides when each request runs: in a batch with its pipeline, or later if it blocks. */
package dev.tapekv.internal.command.dispatch;
