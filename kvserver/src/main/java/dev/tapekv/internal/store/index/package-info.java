/** The hash index from a key to its record's place in the log. */
package dev.tapekv.internal.store.index;
