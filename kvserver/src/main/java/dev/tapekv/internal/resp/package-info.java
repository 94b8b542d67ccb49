/** The TCP side of the server: connections, TLS and request parsing. */
package dev.tapekv.internal.resp;
