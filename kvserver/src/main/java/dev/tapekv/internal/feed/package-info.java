/** Takes the store's changes to those who watch them: one reader of the log for all who keep up, and one each for the rest. */
package dev.tapekv.internal.feed;
