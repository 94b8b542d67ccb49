/** Watches as both kinds of store share them: what is asked for, the changes that come, and the thread that passes them on. */
package dev.tapekv.internal.watch;
