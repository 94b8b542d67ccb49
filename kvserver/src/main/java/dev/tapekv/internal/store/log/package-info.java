/** The append-only log: its segments, the manifest that names them, and forcing both to disk. */
package dev.tapekv.internal.store.log;
