/** Every system call that the store and a cluster member make, behind interfaces that tests can cut the power to. */
package dev.tapekv.internal.disk;
