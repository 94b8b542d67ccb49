/** What every part of the store shares: its options, lock, clock and failure state. */
package dev.tapekv.internal.store.support;
