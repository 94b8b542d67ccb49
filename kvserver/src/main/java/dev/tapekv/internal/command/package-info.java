/** What a RESP command is, the table of them, and what its handler works with. */
package dev.tapekv.internal.command;
