/** Turning the files of a closed or killed store back into an index. */
package dev.tapekv.internal.store.recovery;
