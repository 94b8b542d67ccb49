/** The commands of hashes, lists, sets, sorted sets and streams, and those that take any collection. */
package dev.tapekv.internal.command.collections;
