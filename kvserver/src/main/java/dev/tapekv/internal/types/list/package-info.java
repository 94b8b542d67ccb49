/** What each operation on a list means. */
package dev.tapekv.internal.types.list;
