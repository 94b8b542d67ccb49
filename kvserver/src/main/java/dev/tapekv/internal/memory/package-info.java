/** The memory budget that all connections share, and the buffers drawn from it. */
package dev.tapekv.internal.memory;
