/** The public interfaces, written once for the embedded and the remote store. */
package dev.tapekv.internal.api;
