/** Moves keys of every type out of a server and into one, by ordinary Redis commands and a piece at a time. */
package dev.tapekv.internal.transfer;
