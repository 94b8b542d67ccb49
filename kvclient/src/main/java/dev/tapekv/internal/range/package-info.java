/** What is asked and answered about ranges of keys, and its form on the wire. */
package dev.tapekv.internal.range;
