/** Facts that are fixed when a server starts: its version and its password. */
package dev.tapekv.internal.config;
