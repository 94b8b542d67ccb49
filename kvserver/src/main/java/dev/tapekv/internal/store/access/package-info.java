/** Reading and writing under the store's lock, alone or in groups that can roll back. */
package dev.tapekv.internal.store.access;
