package dev.tapekv.internal.cli.admin;

import dev.tapekv.internal.cli.tool.ToolCommand;
import dev.tapekv.internal.store.repair.CheckResult;
import dev.tapekv.internal.store.repair.StoreChecker;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "verify", description = "Check every file of a store that is not in use, and change nothing.")
public final class VerifyCommand extends ToolCommand {
    @Parameters(paramLabel = "DIR")
    Path folder;

    @Override
    protected int run() throws IOException {
        try (DamageReport report = new DamageReport(stdio, folder, null)) {
            CheckResult result = StoreChecker.verify(folder, report);
            if (result.isSound()) {
                report.print(folder + " is sound, with " + counted(result.keys(), "key") + ".");
                return DONE;
            }
            report.printHarm(result);
            report.print(folder + " is damaged in " + counted(result.damages(), "place")
                    + "; 'tapekv repair DIR NEW_DIR' can save " + counted(result.keys(), "key") + ".");
            return FAILED;
        }
    }
}
