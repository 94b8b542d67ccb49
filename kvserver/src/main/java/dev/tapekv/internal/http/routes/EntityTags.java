package dev.tapekv.internal.http.routes;

import dev.tapekv.internal.batch.Condition;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** ETags are the store's versions in quotes. A tag that this server cannot have made simply matches nothing. */
final class EntityTags {
    /** A comma or a star within quotes is part of a tag. */
    private static final Pattern LIST_ELEMENT = Pattern.compile("(W/)?\"[^\"]*\"|[^,\\s]+");

    /** The quotes may be missing, since shells eat them. */
    private static final Pattern OWN_TAG = Pattern.compile("(W/)?(\"?)([1-9][0-9]{0,18})\\2");

    private EntityTags() {}

    static String of(long version) {
        return "\"" + version + "\"";
    }

    static Condition ifMatch(@Nullable String tags) {
        if (tags == null) {
            return Condition.NONE;
        }
        return hasStar(tags) ? Condition.PRESENT : new Condition.VersionIn(versions(tags, false));
    }

    static Condition ifNoneMatch(@Nullable String tags) {
        if (tags == null) {
            return Condition.NONE;
        }
        return hasStar(tags) ? Condition.ABSENT : new Condition.VersionNotIn(versions(tags, true));
    }

    /** Whether the list names this version of a key that is present. */
    static boolean matches(String tags, long version, boolean weakToo) {
        return hasStar(tags) || versions(tags, weakToo).contains(version);
    }

    /** A star may stand among others, since a repeated header is one list. */
    private static boolean hasStar(String tags) {
        return elements(tags).contains("*");
    }

    private static List<String> elements(String tags) {
        return LIST_ELEMENT.matcher(tags).results().map(MatchResult::group).toList();
    }

    private static List<Long> versions(String tags, boolean weakToo) {
        List<Long> versions = new ArrayList<>();
        for (String tag : elements(tags)) {
            Matcher own = OWN_TAG.matcher(tag);
            if (own.matches() && (weakToo || own.group(1) == null)) {
                versions.add(Long.parseUnsignedLong(own.group(3)));
            }
        }
        return versions;
    }
}
