package dev.tapekv.internal.command.strings;

import static dev.tapekv.internal.types.Keys.NEVER;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.keys.ExpiryForm;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.types.SetCondition;
import org.jspecify.annotations.Nullable;

/** The options of {@code SET} or {@code GETEX}. One instance is filled again and again, so that neither allocates. */
final class SetOptions {
    SetCondition condition = SetCondition.ALWAYS;

    /** The argument that {@link SetCondition#IF_EQUAL} compares with. */
    int expectedIndex;

    boolean returnsOld;

    /** {@code KEEPTTL} for {@code SET}, and {@code PERSIST} for {@code GETEX}. Either excludes a new expiry. */
    boolean hasExpiryFlag;

    private @Nullable ExpiryForm form;
    private int expiryIndex;

    void parseSet(Request request) {
        reset();
        int index = 3;
        while (index < request.count()) {
            if (request.is(index, "nx")) {
                require(SetCondition.IF_ABSENT);
            } else if (request.is(index, "xx")) {
                require(SetCondition.IF_PRESENT);
            } else if (request.is(index, "ifeq") && index + 1 < request.count() && condition != SetCondition.IF_EQUAL) {
                require(SetCondition.IF_EQUAL);
                expectedIndex = ++index;
            } else if (request.is(index, "get")) {
                returnsOld = true;
            } else {
                index = parseExpiry(request, index, "keepttl");
            }
            index++;
        }
    }

    void parseGetEx(Request request) {
        reset();
        int index = 2;
        while (index < request.count()) {
            index = parseExpiry(request, index, "persist") + 1;
        }
    }

    /** The moment that the options name, or {@code NEVER}. */
    long expiresAtMillis(CommandContext call) {
        return form == null ? NEVER : form.parsePositive(call, expiryIndex);
    }

    private void reset() {
        condition = SetCondition.ALWAYS;
        expectedIndex = 0;
        returnsOld = false;
        hasExpiryFlag = false;
        form = null;
    }

    private void require(SetCondition wanted) {
        if (condition != SetCondition.ALWAYS && condition != wanted) {
            throw CommandException.syntax();
        }
        condition = wanted;
    }

    /** Returns the index of the option's last argument. An option may be repeated, but not mixed with another. */
    private int parseExpiry(Request request, int index, String flag) {
        if (request.is(index, flag) && form == null) {
            hasExpiryFlag = true;
            return index;
        }
        ExpiryForm named = ExpiryForm.namedBy(request, index);
        if (named == null || index + 1 == request.count() || hasExpiryFlag || (form != null && form != named)) {
            throw CommandException.syntax();
        }
        form = named;
        expiryIndex = index + 1;
        return expiryIndex;
    }
}
