/** Who listens to which channel, and the messages on their way to them. None of it is stored. */
package dev.tapekv.internal.pubsub;
