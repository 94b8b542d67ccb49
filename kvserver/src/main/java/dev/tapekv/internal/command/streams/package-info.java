/** The commands of streams and their consumer groups. */
package dev.tapekv.internal.command.streams;
