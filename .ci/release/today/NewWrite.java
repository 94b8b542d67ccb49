import dev.tapekv.Codecs;
import dev.tapekv.StoreMap;
import dev.tapekv.TapeKvException;
import dev.tapekv.client.RemoteStore;

/** Tries a kind of write that the release lacks, at a URL. Prints any refusal, and then the value that it left. */
public final class NewWrite {
    public static void main(String[] arguments) {
        try (RemoteStore store = RemoteStore.connect(arguments[0])) {
            StoreMap<String, String> map = store.map("new", Codecs.string(), Codecs.string());
            try {
                // Without the range that size reads, the commit would be a batch, which the release knows.
                store.transaction(tx -> tx.of(map).put("key", "written after " + tx.of(map).size()));
            } catch (TapeKvException e) {
                System.out.println(e.getMessage());
            }
            System.out.print(map.get("key"));
        }
    }
}
