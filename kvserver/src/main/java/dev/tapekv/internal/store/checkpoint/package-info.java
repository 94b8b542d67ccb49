/** Saving the indexes while the store serves, so that an open has only the end of the log to replay. */
package dev.tapekv.internal.store.checkpoint;
