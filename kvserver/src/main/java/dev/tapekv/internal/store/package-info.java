/** The front door of the storage engine: a persistent map of bytes to bytes. */
package dev.tapekv.internal.store;
