/** The subcommands with which an operator looks after a store or a cluster. */
package dev.tapekv.internal.cli.admin;
