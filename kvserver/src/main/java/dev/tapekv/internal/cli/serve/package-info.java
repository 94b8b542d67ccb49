/** The subcommand that runs a server, and its options. */
package dev.tapekv.internal.cli.serve;
