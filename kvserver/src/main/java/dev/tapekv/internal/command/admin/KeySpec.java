package dev.tapekv.internal.command.admin;

import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.protocol.Reply;
import java.util.ArrayList;
import java.util.List;

/** A key specification of {@code COMMAND INFO}: where a client begins to look for keys, and how it goes on. */
record KeySpec(Step begin, Step find) {
    private static final Step UNKNOWN = new Step("unknown", List.of());

    /** Its fields are names and values in turn. */
    record Step(String type, List<Object> fields) {
        void describe(Reply reply) {
            reply.map(2);
            reply.bulk("type");
            reply.bulk(type);
            reply.bulk("spec");
            reply.map(fields.size() / 2);
            for (Object field : fields) {
                if (field instanceof Integer number) {
                    reply.integer(number);
                } else {
                    reply.bulk(field.toString());
                }
            }
        }
    }

    static List<KeySpec> of(Command command) {
        Command.Keys keys = command.keys();
        if (keys.finder() != null) {
            return ofSyntax(CommandDoc.of(command).arguments());
        }
        int last = keys.last() < 0 ? keys.last() : keys.last() - keys.first();
        return keys.step() == 0 ? List.of() : List.of(new KeySpec(at(keys.first()), range(last, keys.step(), 0)));
    }

    /** For keys that move. What the syntax does not settle is "unknown", and a client then asks {@code GETKEYS}. */
    private static List<KeySpec> ofSyntax(List<Argument> arguments) {
        if (arguments.stream().anyMatch(argument -> argument.word().equals("STREAMS"))) {
            int from =
                    1 + (int) arguments.stream().takeWhile(Argument::isSingle).count();
            Step keyword = new Step("keyword", List.of("keyword", "STREAMS", "startfrom", from));
            return List.of(new KeySpec(keyword, range(-1, 1, 2)));
        }
        List<KeySpec> specs = new ArrayList<>();
        for (int i = 0; i < arguments.size() && arguments.get(i).isSingle(); i++) {
            if (arguments.get(i).word().equals("numkeys")) {
                Step counted = new Step("keynum", List.of("keynumidx", 0, "firstkey", 1, "keystep", 1));
                specs.add(new KeySpec(at(i + 1), counted));
                return specs;
            }
            if (arguments.get(i).isKey()) {
                specs.add(new KeySpec(at(i + 1), range(0, 1, 0)));
            }
        }
        specs.add(new KeySpec(UNKNOWN, UNKNOWN));
        return specs;
    }

    private static Step at(int index) {
        return new Step("index", List.of("index", index));
    }

    private static Step range(int lastKey, int step, int limit) {
        return new Step("range", List.of("lastkey", lastKey, "keystep", step, "limit", limit));
    }

    /** Every key of a write is said to be written, which is safe for a client to assume. */
    void describe(Reply reply, boolean writes) {
        reply.map(3);
        reply.bulk("flags");
        reply.set(2);
        reply.simple(writes ? "RW" : "RO");
        reply.simple(writes ? "update" : "access");
        reply.bulk("begin_search");
        begin.describe(reply);
        reply.bulk("find_keys");
        find.describe(reply);
    }
}
