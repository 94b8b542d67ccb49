/** Getting disk space ahead of the writes, and giving it back. */
package dev.tapekv.internal.store.space;
