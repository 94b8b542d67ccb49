/** What all collections are made of: a header under the key, with elements packed in it or in parts of their own. */
package dev.tapekv.internal.types.collection;
