/** What each operation means on the collections whose elements have names: hashes, sets and sorted sets. */
package dev.tapekv.internal.types.members;
