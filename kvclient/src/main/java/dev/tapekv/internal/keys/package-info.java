/** What a map asks of a codec of objects when they are its keys. */
package dev.tapekv.internal.keys;
