package dev.tapekv.internal.pubsub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.internal.store.format.Slice;
import java.util.function.Predicate;

/** A channel or a pattern. Two are equal if their kinds and names are. */
public record Topic(TopicKind kind, String name) implements Comparable<Topic> {
    /** A pattern, ready to be matched against channels, and about the heap that it takes. */
    public record Matcher(Predicate<Slice> matches, long heapBytes) {}

    /** The name has a character for each byte. */
    public static Topic of(TopicKind kind, Slice name) {
        return new Topic(kind, new String(name.array(), name.offset(), name.length(), ISO_8859_1));
    }

    public byte[] nameBytes() {
        return name.getBytes(ISO_8859_1);
    }

    /** Keeps a hash table quick when a client chooses names that collide. */
    @Override
    public int compareTo(Topic other) {
        return kind == other.kind ? name.compareTo(other.name) : kind.compareTo(other.kind);
    }
}
