/** Checking a folder that may be damaged, and saving what can be saved. */
package dev.tapekv.internal.store.repair;
