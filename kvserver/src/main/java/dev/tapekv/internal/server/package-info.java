/** Puts a store, its actor and its listeners together. */
package dev.tapekv.internal.server;
