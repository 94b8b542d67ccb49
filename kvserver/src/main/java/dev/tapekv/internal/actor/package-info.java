/** The one thread that executes commands, and its mailbox. */
package dev.tapekv.internal.actor;
