/** The client: a pipelined connection to a server, and the API as its commands. */
package dev.tapekv.internal.remote;
