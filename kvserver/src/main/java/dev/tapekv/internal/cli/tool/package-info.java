/** What the subcommands share: streams, exit statuses, keys as arguments, and the connection to a server. */
package dev.tapekv.internal.cli.tool;
