/** The bytes of a record, and the views and hashes that work on them. */
package dev.tapekv.internal.store.format;
