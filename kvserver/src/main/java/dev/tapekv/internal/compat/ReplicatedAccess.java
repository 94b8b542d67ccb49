package dev.tapekv.internal.compat;

/** An access to the store that brings its own rules, because every member must come to the same result. */
public interface ReplicatedAccess {
    FeatureLevel featureLevel();

    /** What one command's results may take of the heap. */
    long heapBytes();
}
