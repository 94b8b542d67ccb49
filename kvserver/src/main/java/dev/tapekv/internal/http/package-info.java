/**
 * The HTTP side of the server, hosted by kontraktor-http.
 *
 * <p>A connection belongs to one IO thread, which does all that happens to it and never blocks. A request becomes an
 * {@code HttpExchange}, passes the {@code RequestGuard}, and goes to its {@code Route}, which reaches data only through
 * {@link dev.tapekv.internal.operation.Backend}. Whatever is larger than a few kilobytes is charged to the memory budget
 * that all connections share.
 */
package dev.tapekv.internal.http;
