import dev.tapekv.TapeKvException;
import dev.tapekv.embedded.EmbeddedStore;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An application that takes every descriptor for some seconds, while it writes to its store. */
public class Embedded {
    public static void main(String[] arguments) throws Exception {
        byte[] key = {'k'};
        byte[] largerThanASegment = new byte[5 << 20];
        try (EmbeddedStore store = EmbeddedStore.open(Path.of(arguments[0]))) {
            List<FileInputStream> hoard = new ArrayList<>();
            // Long enough for the manifest to be due, and again and again, since other threads give descriptors back.
            for (int i = 0; i < 25; i++) {
                takeAllDescriptors(hoard);
                store.put(key, key);
                Thread.sleep(100);
            }
            try {
                takeAllDescriptors(hoard);
                store.put(key, largerThanASegment);
                throw new AssertionError("a file was made without a descriptor");
            } catch (TapeKvException refused) {
                if (!refused.getMessage().contains("Too many open files")) {
                    throw refused;
                }
            }
            for (FileInputStream file : hoard) {
                file.close();
            }
            store.put(key, largerThanASegment);
        }
        try (EmbeddedStore store = EmbeddedStore.open(Path.of(arguments[0]))) {
            if (store.get(key).length != largerThanASegment.length) {
                throw new AssertionError("the last write is lost");
            }
        }
    }

    private static void takeAllDescriptors(List<FileInputStream> hoard) {
        try {
            while (true) {
                hoard.add(new FileInputStream("/dev/null"));
            }
        } catch (IOException noneLeft) {
            // As intended.
        }
    }
}
