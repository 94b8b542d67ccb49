package dev.tapekv.internal.feed;

import dev.tapekv.Change.Kind;
import dev.tapekv.internal.watch.RawChange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An event as Redis names it.
 *
 * @param eventClass the letter of {@code notify-keyspace-events} that asks for it
 */
record KeyspaceEvent(String name, char eventClass) {
    private static final KeyspaceEvent DEL = generic("del");
    private static final KeyspaceEvent EXPIRE = generic("expire");
    private static final KeyspaceEvent SET = new KeyspaceEvent("set", '$');

    /** For a put whose command is not known, or does not tell which of its keys had what done to it. */
    private static final Map<String, KeyspaceEvent> BY_TYPE = Map.of(
            "hash", new KeyspaceEvent("hset", 'h'),
            "list", new KeyspaceEvent("lset", 'l'),
            "set", new KeyspaceEvent("sadd", 's'),
            "zset", new KeyspaceEvent("zadd", 'z'),
            "stream", new KeyspaceEvent("xadd", 't'));

    private static final Map<String, KeyspaceEvent> BY_COMMAND = new HashMap<>();

    static {
        // An event's name is that of a command too, and others that cause it follow after colons.
        add('$', "append setrange setbit:bitfield incrby:incr:decr:decrby incrbyfloat");
        add('h', "hset:hmset:hsetnx hincrby hincrbyfloat hdel");
        add('l', "lpush:lpushx rpush:rpushx lpop:blpop rpop:brpop linsert lset lrem ltrim sortstore:sort");
        add('s', "sadd srem spop sinterstore sunionstore sdiffstore");
        add('z', "zadd zincr:zincrby zrem zremrangebyscore zremrangebyrank zremrangebylex zpopmin:bzpopmin");
        add('z', "zpopmax:bzpopmax zinterstore zunionstore zdiffstore zrangestore");
        add('t', "xadd xtrim xdel xsetid");
        add('g', "copy_to:copy");
    }

    private static void add(char eventClass, String rows) {
        for (String row : rows.split(" ", -1)) {
            String[] names = row.split(":", -1);
            for (String command : names) {
                BY_COMMAND.put(command, new KeyspaceEvent(names[0], eventClass));
            }
        }
    }

    private static KeyspaceEvent generic(String name) {
        return new KeyspaceEvent(name, 'g');
    }

    /** @param command in lower case; null if it is not known */
    static List<KeyspaceEvent> of(RawChange change, @Nullable String command) {
        return switch (change.kind()) {
            case EXPIRE -> List.of(new KeyspaceEvent("expired", 'x'));
            case EVICT -> List.of(new KeyspaceEvent("evicted", 'e'));
            case CLEAR -> List.of();
            case PUT, DELETE -> ofWrite(change, command == null ? "" : command);
        };
    }

    private static List<KeyspaceEvent> ofWrite(RawChange change, String command) {
        boolean put = change.kind() == Kind.PUT;
        boolean expires = change.expiresAtMillis() != 0;
        KeyspaceEvent named = BY_COMMAND.get(command);
        return switch (command) {
            case "rename", "renamenx" -> List.of(generic(put ? "rename_to" : "rename_from"));
            case "move" -> List.of(generic(put ? "move_to" : "move_from"));
            case "expire", "pexpire", "expireat", "pexpireat", "persist", "getex" ->
                List.of(!put ? DEL : expires ? EXPIRE : generic("persist"));
            case "xack", "xclaim", "xautoclaim", "xreadgroup", "xgroup" -> List.of();
            default -> {
                if (!put) { // A collection goes with its last element, and the target of an empty result just goes.
                    yield named == null || named.name.endsWith("store") ? List.of(DEL) : List.of(named, DEL);
                }
                KeyspaceEvent event = named != null ? named : BY_TYPE.get(change.type());
                yield event != null ? List.of(event) : expires ? List.of(SET, EXPIRE) : List.of(SET);
            }
        };
    }
}
