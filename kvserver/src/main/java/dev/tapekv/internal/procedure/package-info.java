/** Loading and running the procedures that an operator has installed. */
package dev.tapekv.internal.procedure;
