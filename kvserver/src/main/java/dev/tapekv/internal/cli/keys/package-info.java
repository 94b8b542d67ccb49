/** The subcommands that read, write and watch keys. */
package dev.tapekv.internal.cli.keys;
