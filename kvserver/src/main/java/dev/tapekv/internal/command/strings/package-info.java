/** Commands for string values. */
package dev.tapekv.internal.command.strings;
