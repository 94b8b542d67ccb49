/**
 * Optimistic transactions. An attempt keeps its writes to itself and notes what it reads; one atomic batch then checks
 * that all of that still holds, and writes. So a transaction takes effect, reads included, at the moment of that batch.
 */
package dev.tapekv.internal.transaction;
