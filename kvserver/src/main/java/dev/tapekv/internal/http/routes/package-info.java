/** What each HTTP route does. */
package dev.tapekv.internal.http.routes;
