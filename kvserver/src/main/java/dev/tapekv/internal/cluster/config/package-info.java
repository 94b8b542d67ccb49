/** A member's options, and what it keeps on disk about itself. */
package dev.tapekv.internal.cluster.config;
