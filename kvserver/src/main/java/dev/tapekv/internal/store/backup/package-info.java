/** Consistent copies of a running store's files. */
package dev.tapekv.internal.store.backup;
