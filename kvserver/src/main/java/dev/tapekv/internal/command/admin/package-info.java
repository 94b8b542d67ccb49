/** Commands about the connection and the server. */
package dev.tapekv.internal.command.admin;
