import dev.tapekv.Codecs;
import dev.tapekv.Plugin;
import dev.tapekv.Procedure;
import java.util.Arrays;
import java.util.Map;

/** A plugin with each kind of procedure. */
public final class Procedures implements Plugin {
    @Override
    public Map<String, Procedure> procedures() {
        return Map.of(
                "count",
                Procedure.atomic((store, arguments) -> Codecs.longs()
                        .encode(store.map(Codecs.bytes(), Codecs.longs()).merge(arguments.get(0), 1L, Long::sum))),
                "fail",
                Procedure.atomic((store, arguments) -> {
                    store.put(arguments.get(0), Checks.bytes("must be undone"));
                    throw new IllegalStateException("planted");
                }),
                // What it writes depends on the order of a scan, so members must agree on that order.
                "first",
                Procedure.atomic((store, arguments) -> {
                    byte[] first = store.keys(arguments.get(1)).findFirst().orElse(new byte[0]);
                    store.put(arguments.get(0), first);
                    return first;
                }),
                "copy",
                Procedure.blocking((store, writes, arguments) -> {
                    writes.put(arguments.get(1), store.get(arguments.get(0)));
                    return null;
                }),
                "holding",
                Procedure.scanning(
                        new byte[0],
                        (item, arguments) -> Arrays.equals(item.value(), arguments.get(0)) ? item.key() : null));
    }
}
