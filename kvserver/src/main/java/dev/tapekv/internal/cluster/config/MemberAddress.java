package dev.tapekv.internal.cluster.config;

import static java.util.Comparator.comparing;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One item of {@code --cluster}.
 *
 * @param host an IPv6 address keeps its brackets
 */
public record MemberAddress(String id, String host, int port, int httpPort, int raftPort) {
    public static final String FORM = "ID=HOST:PORT:HTTP_PORT:RAFT_PORT";

    private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");
    private static final Pattern ITEM =
            Pattern.compile("([^=]*)=(\\[[0-9A-Fa-f:.]+]|[A-Za-z0-9][A-Za-z0-9.-]*):([^:]*):([^:]*):([^:]*)");
    private static final int MAX_PORT = 65_535;

    /** Throws an {@link IllegalArgumentException} that names what is wrong. */
    public static MemberAddress parse(String text) {
        Matcher item = ITEM.matcher(text);
        if (!item.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not " + FORM);
        }
        if (!ID.matcher(item.group(1)).matches()) {
            throw new IllegalArgumentException(
                    "the ID in '" + text + "' must be 1 to 64 letters, digits, dots, dashes or underscores");
        }
        return new MemberAddress(
                item.group(1),
                item.group(2),
                port(item.group(3), text),
                port(item.group(4), text),
                port(item.group(5), text));
    }

    /** Sorted by ID, so that lists of the same members are equal. */
    public static List<MemberAddress> parseList(String text) {
        List<MemberAddress> members = new ArrayList<>();
        Set<String> ids = new HashSet<>();
        Set<String> sockets = new HashSet<>();
        for (String item : text.split(",", -1)) {
            MemberAddress member = parse(item.strip());
            if (!ids.add(member.id)) {
                throw new IllegalArgumentException("the ID " + member.id + " is given twice");
            }
            for (int port : List.of(member.port, member.httpPort, member.raftPort)) {
                if (!sockets.add(member.host + ":" + port)) {
                    throw new IllegalArgumentException(member.host + ":" + port + " is given twice");
                }
            }
            members.add(member);
        }
        members.sort(comparing(MemberAddress::id));
        return List.copyOf(members);
    }

    private static int port(String digits, String text) {
        int port = digits.matches("\\d{1,5}") ? Integer.parseInt(digits) : 0;
        if (port < 1 || port > MAX_PORT) {
            throw new IllegalArgumentException("the port '" + digits + "' in '" + text + "' is not from 1 to 65535");
        }
        return port;
    }

    /** A name that does not resolve counts as another machine. */
    static boolean isLoopback(String host) {
        try {
            return Arrays.stream(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException e) {
            return false;
        }
    }

    public String raftAddress() {
        return host + ":" + raftPort;
    }

    /** The end of a message that tells the operator to replace this member. */
    public String howToReplace() {
        return "run 'tapekv cluster remove " + id + "', start it with an empty folder, and run 'tapekv cluster add'";
    }

    @Override
    public String toString() {
        return id + "=" + host + ":" + port + ":" + httpPort + ":" + raftPort;
    }
}
