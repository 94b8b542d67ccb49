/** Looks RESP commands up, and runs them in order for a connection. */
package dev.tapekv.internal.command;
