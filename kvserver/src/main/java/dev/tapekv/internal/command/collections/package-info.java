/** The commands of hashes, lists, sets and sorted sets, and those that take any collection. */
package dev.tapekv.internal.command.collections;
