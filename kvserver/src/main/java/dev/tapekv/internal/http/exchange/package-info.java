/** One HTTP request and its answer, with the memory and time that they may take. */
package dev.tapekv.internal.http.exchange;
