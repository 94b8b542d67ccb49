/** TapeKV's own commands, which the Java client and the command line use. */
package dev.tapekv.internal.command.tape;
