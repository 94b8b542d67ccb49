/**
 * The keys in order: a counted B+tree outside the heap, which trails the writes and catches up before it is read. It
 * holds no addresses, so overwrites and compaction never touch it.
 */
package dev.tapekv.internal.store.order;
