/** Typed maps, and their views, over a store of bytes. */
package dev.tapekv.internal.map;
