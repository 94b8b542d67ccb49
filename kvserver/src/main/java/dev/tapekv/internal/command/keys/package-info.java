/** Commands for keys of any type: existence, expiry, renaming and listing. */
package dev.tapekv.internal.command.keys;
