/** Moving what is live out of the segments that are mostly garbage, and in a cache choosing what stays live. */
package dev.tapekv.internal.store.cleaner;
