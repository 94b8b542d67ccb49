/** RESP's requests, replies and error lines. */
package dev.tapekv.internal.protocol;
