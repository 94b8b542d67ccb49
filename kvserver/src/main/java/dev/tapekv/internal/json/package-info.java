/** Entries as JSON, one by one and as lines of a file. */
package dev.tapekv.internal.json;
