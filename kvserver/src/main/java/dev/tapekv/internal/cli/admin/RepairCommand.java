package dev.tapekv.internal.cli.admin;

import dev.tapekv.internal.cli.tool.ToolCommand;
import dev.tapekv.internal.operation.CollectionRepair;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.repair.CheckResult;
import dev.tapekv.internal.store.repair.StoreChecker;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "repair", description = "Make a new store of all that can be saved from a damaged one.")
public final class RepairCommand extends ToolCommand {
    public static final String HARMED_KEYS_FILE = "harmed-keys.jsonl";

    @Parameters(index = "0", paramLabel = "DIR", description = "The damaged store, which is left as it is.")
    Path folder;

    @Parameters(index = "1", paramLabel = "NEW_DIR", description = "An empty or new folder.")
    Path newFolder;

    @Override
    public int run() throws IOException {
        try (DamageReport report = new DamageReport(stdio, folder, newFolder.resolve(HARMED_KEYS_FILE))) {
            CheckResult result = StoreChecker.repair(folder, newFolder, report);
            if (report.mayHaveIncompleteKeys()) {
                repairCollections();
            }
            report.printHarm(result);
            report.print("Saved " + counted(result.keys(), "key") + " to " + newFolder + ".");
            return DONE;
        }
    }

    private void repairCollections() {
        try (Store store = Store.open(newFolder, new StoreOptions().backgroundThreads(false));
                WriteAccess access = store.write()) {
            CollectionRepair.repairAll(access);
        }
    }
}
