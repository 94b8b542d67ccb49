/** What each operation on a stream and its consumer groups means. */
package dev.tapekv.internal.types.stream;
