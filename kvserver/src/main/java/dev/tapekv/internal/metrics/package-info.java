/** Counters and latencies, and their report. */
package dev.tapekv.internal.metrics;
