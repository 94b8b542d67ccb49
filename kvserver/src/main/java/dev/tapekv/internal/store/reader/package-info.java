/** Following a store's files from another process, which changes none of them. */
package dev.tapekv.internal.store.reader;
