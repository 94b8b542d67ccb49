/** The commands that publish messages, and that subscribe to them. */
package dev.tapekv.internal.command.pubsub;
