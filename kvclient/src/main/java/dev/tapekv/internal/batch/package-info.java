/** Atomic lists of operations, their outcomes, and their form on the wire. */
package dev.tapekv.internal.batch;
