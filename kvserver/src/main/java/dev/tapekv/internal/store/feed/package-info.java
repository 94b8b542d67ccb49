/** The log as a history of committed changes, read beside the writer and without its lock. */
package dev.tapekv.internal.store.feed;
