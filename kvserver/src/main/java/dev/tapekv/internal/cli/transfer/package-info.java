/** The subcommands that export and import. */
package dev.tapekv.internal.cli.transfer;
