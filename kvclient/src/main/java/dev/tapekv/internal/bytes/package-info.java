/** The calls on keys and values as bytes, written once on atomic batches and pages. */
package dev.tapekv.internal.bytes;
