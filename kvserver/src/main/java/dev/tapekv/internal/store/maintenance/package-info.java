/** Background work that sweeps expired keys and compacts the log. */
package dev.tapekv.internal.store.maintenance;
