/** Which rules a write follows while the members of a cluster run different versions. */
package dev.tapekv.internal.compat;
