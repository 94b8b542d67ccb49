/** Applies the Java API's and HTTP's lists of operations to a store. */
package dev.tapekv.internal.operation;
