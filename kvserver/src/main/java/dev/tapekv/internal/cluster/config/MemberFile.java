package dev.tapekv.internal.cluster.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.FolderTree;
import dev.tapekv.internal.store.Store;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.UUID;

/** {@code raft/member}: whose folder this is, and how much of the Raft log it may do without. Any thread may call. */
public final class MemberFile {
    private static final int FORMAT = 1;
    private static final String NAME = "member";
    private static final String UNFINISHED_NAME = "member.new";

    /** A member that the cluster began with, and the folder that it then had. */
    public record Founder(MemberAddress address, String folderId) {
        static List<Founder> parseList(String text) {
            return Arrays.stream(text.split(","))
                    .filter(item -> !item.isEmpty())
                    .map(item -> item.split("@", 2))
                    .map(parts -> new Founder(MemberAddress.parse(parts[0]), parts[parts.length - 1]))
                    .toList();
        }

        static String format(List<Founder> founders) {
            return founders.stream()
                    .map(each -> each.address + "@" + each.folderId)
                    .collect(joining(","));
        }
    }

    private final FolderTree raftFolder;
    private final MemberAddress self;
    private String folderId = UUID.randomUUID().toString();
    private boolean hasLog;
    private volatile String clusterId = "";
    private volatile List<Founder> founders = List.of();
    private volatile RaftPosition snapshot = RaftPosition.START;

    /** @throws TapeKvException if the folder is another member's */
    public MemberFile(FolderTree folder, MemberAddress self) {
        this.raftFolder = folder.folder(Store.REPLICA_FOLDER);
        this.self = self;
        try {
            if (raftFolder.list().contains(NAME)) {
                load(folder.describe(""));
            }
        } catch (IOException | IllegalArgumentException e) {
            throw new TapeKvException(
                    "cannot read " + raftFolder.describe(NAME) + " (" + e.getMessage() + "); " + self.howToReplace(),
                    e);
        }
    }

    private void load(String folder) throws IOException {
        Properties fields = new Properties();
        fields.load(new StringReader(new String(raftFolder.readFile(NAME), UTF_8)));
        if (Integer.parseInt(field(fields, "format")) > FORMAT) {
            throw new TapeKvException(raftFolder.describe(NAME) + " was written by a newer TapeKV; upgrade TapeKV");
        }
        MemberAddress owner = MemberAddress.parse(field(fields, "member"));
        folderId = field(fields, "folder");
        clusterId = field(fields, "cluster");
        founders = Founder.parseList(field(fields, "founders"));
        snapshot = new RaftPosition(
                Long.parseLong(field(fields, "snapshotTerm")), Long.parseLong(field(fields, "snapshotIndex")));
        hasLog = Boolean.parseBoolean(field(fields, "hasLog"));
        if (!isSettled()) {
            return;
        }
        UUID unused = UUID.fromString(clusterId);
        if (!owner.id().equals(self.id())) {
            throw new TapeKvException(folder + " belongs to member " + owner.id() + ", not to " + self.id()
                    + "; check --data and --node");
        }
        if (hasLog && !logFolder().list().contains("raft-meta")) {
            throw new TapeKvException(raftFolder.describe(clusterId)
                    + " has lost this member's log, and it must not vote without; " + self.howToReplace());
        }
        if (!owner.raftAddress().equals(self.raftAddress())) {
            throw new TapeKvException("the cluster knows member " + self.id() + " at " + owner.raftAddress()
                    + ", not at " + self.raftAddress() + "; check --cluster, or, to move it, " + self.howToReplace());
        }
    }

    private static String field(Properties fields, String name) {
        String value = fields.getProperty(name);
        if (value == null) {
            throw new IllegalArgumentException("it has no '" + name + "'");
        }
        return value.strip();
    }

    /** Whether the folder has become part of a cluster. */
    public boolean isSettled() {
        return !clusterId.isEmpty();
    }

    /** Tells this folder from an empty one that takes its place. */
    public String folderId() {
        return folderId;
    }

    /** Empty until settled. */
    public String clusterId() {
        return clusterId;
    }

    /** Where Ratis keeps the log, the term and the vote, once settled. */
    public FolderTree logFolder() {
        return raftFolder.folder(clusterId).folder("current");
    }

    /** Ratis replaces its term, vote and members by renaming a file, and never forces the folder. */
    public void forceLogFolder() {
        try {
            logFolder().forceFolder();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Empty for a member that was added later. */
    public List<Founder> founders() {
        return founders;
    }

    /** The store has durably applied the log up to here. */
    public RaftPosition snapshot() {
        return snapshot;
    }

    public synchronized void settle(String newClusterId, List<Founder> newFounders) throws IOException {
        write(newClusterId, newFounders, snapshot);
        founders = newFounders;
        clusterId = newClusterId;
    }

    public synchronized void advanceSnapshot(RaftPosition position) throws IOException {
        if (position.isAfter(snapshot)) {
            logFolder().forceFolder();
            write(clusterId, founders, position);
            snapshot = position;
        }
    }

    /** Ratis would take a log that has gone missing for a new one. */
    public synchronized void noteLogExists() throws IOException {
        if (!hasLog) {
            logFolder().forceFolder();
            raftFolder.folder(clusterId).forceFolder();
            raftFolder.forceFolder();
            hasLog = true;
            save();
        }
    }

    public synchronized void save() throws IOException {
        write(clusterId, founders, snapshot);
    }

    private void write(String cluster, List<Founder> first, RaftPosition applied) throws IOException {
        String text = "format=" + FORMAT + "\nmember=" + self + "\nfolder=" + folderId + "\ncluster=" + cluster
                + "\nfounders=" + Founder.format(first) + "\nsnapshotTerm=" + applied.term() + "\nsnapshotIndex="
                + applied.index() + "\nhasLog=" + hasLog + "\n";
        raftFolder.createFolder();
        try (DiskFile file = raftFolder.create(UNFINISHED_NAME)) {
            file.write(0, UTF_8.encode(text));
            file.force();
        }
        raftFolder.rename(UNFINISHED_NAME, NAME);
        raftFolder.forceFolder();
    }
}
