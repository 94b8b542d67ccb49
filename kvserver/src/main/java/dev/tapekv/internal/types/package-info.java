/** What each operation on a key means, written once for RESP, HTTP, the Java API and procedures. */
package dev.tapekv.internal.types;
