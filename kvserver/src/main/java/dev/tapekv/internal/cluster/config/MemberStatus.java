package dev.tapekv.internal.cluster.config;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.config.MemberFile.Founder;
import dev.tapekv.internal.compat.FeatureLevel;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a member says of itself, at one moment. A text that does not apply is empty.
 *
 * @param listed its {@code --cluster}, in a normal form
 * @param members the Raft address of each member that its log names
 * @param lagEntries how many entries it knows to be committed, and has yet to apply
 * @param givenUpIndex the last entry that it had not the heap for, and will not try again
 * @param refusal why it serves no requests
 * @param level the number of the {@link FeatureLevel} that its store is at
 * @param knownLevel the highest that it could change over to
 * @param clockMillis its system clock, or 0 from the first release
 */
public record MemberStatus(
        MemberAddress address,
        String version,
        String folderId,
        String clusterId,
        String listed,
        List<Founder> founders,
        Map<String, String> members,
        String role,
        String leader,
        long term,
        long appliedIndex,
        long lagEntries,
        long keys,
        long givenUpIndex,
        String refusal,
        long level,
        long knownLevel,
        long clockMillis) {
    public static final String STARTING = "starting";
    public static final String JOINING = "joining";
    public static final String FOLLOWER = "follower";
    public static final String CANDIDATE = "candidate";
    public static final String LEADER = "leader";
    public static final List<String> ROLES = List.of(STARTING, JOINING, FOLLOWER, CANDIDATE, LEADER);

    /** Ignores what follows the fields that it knows, so that a later version can add some. */
    public static MemberStatus decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        return new MemberStatus(
                MemberAddress.parse(in.text()),
                in.text(),
                in.text(),
                in.text(),
                in.text(),
                Founder.parseList(in.text()),
                readMembers(in),
                in.text(),
                in.text(),
                in.number(),
                in.number(),
                in.number(),
                in.number(),
                in.number(),
                in.text(),
                readLevel(in),
                readLevel(in),
                in.hasMore() ? in.number() : 0);
    }

    /** The first release names none. */
    private static long readLevel(ByteReader in) {
        return in.hasMore() ? in.number() : FeatureLevel.INITIAL.number();
    }

    private static Map<String, String> readMembers(ByteReader in) {
        Map<String, String> members = new TreeMap<>();
        for (int left = in.count(); left > 0; left--) {
            members.put(in.text(), in.text());
        }
        return members;
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter().text(address.toString()).text(version);
        out.text(folderId).text(clusterId).text(listed).text(Founder.format(founders));
        out.number(members.size());
        members.forEach((id, raftAddress) -> out.text(id).text(raftAddress));
        out.text(role).text(leader).number(term).number(appliedIndex);
        return out.number(lagEntries)
                .number(keys)
                .number(givenUpIndex)
                .text(refusal)
                .number(level)
                .number(knownLevel)
                .number(clockMillis)
                .toBytes();
    }

    /** The highest level that this member and the others all know. */
    public static FeatureLevel commonLevel(long ownLevel, List<MemberStatus> others) {
        return FeatureLevel.numbered(
                others.stream().mapToLong(MemberStatus::knownLevel).reduce(ownLevel, Math::min));
    }

    public String id() {
        return address.id();
    }

    public boolean isSettled() {
        return !clusterId.isEmpty();
    }

    public boolean isLeader() {
        return role.equals(LEADER);
    }
}
