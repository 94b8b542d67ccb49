/** What the server keeps for one connection between its commands. */
package dev.tapekv.internal.command.session;
