/** The command line. */
package dev.tapekv.internal.cli;
