package dev.tapekv.internal.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Codecs;
import dev.tapekv.KeyValueStore;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.SortedStoreMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Tellers move money between accounts, which they open and close as they go, while auditors add it all up. An index lists
 * the open accounts. Only serializable transactions keep the total, and the index, right at every audit.
 */
public final class Bank {
    private static final int ACCOUNTS = 120;
    private static final long OPENING_BALANCE = 100;
    private static final long TOTAL = ACCOUNTS / 2 * OPENING_BALANCE;
    private static final int TELLERS = 4;
    private static final int AUDITORS = 2;

    private record Audit(long total, List<Long> accounts, List<Long> indexed, int counted) {}

    private final KeyValueStore store;
    private final SortedStoreMap<Long, Long> balances;
    private final SortedStoreMap<Long, String> index;

    private Bank(KeyValueStore store) {
        this.store = store;
        balances = store.sortedMap("balances", OrderedCodecs.longs(), Codecs.longs());
        index = store.sortedMap("index", OrderedCodecs.longs(), Codecs.string());
    }

    /** The threads are spread over {@code clients}, which must all lead to the same data. */
    public static void assertStaysBalanced(List<? extends KeyValueStore> clients, int transfersEach) {
        long seed = Long.getLong("seed", 13);
        Bank first = new Bank(clients.get(0));
        first.open();
        AtomicInteger working = new AtomicInteger(TELLERS);
        Threads.run(TELLERS + AUDITORS, thread -> {
            Bank bank = new Bank(clients.get(thread % clients.size()));
            if (thread >= TELLERS) {
                do {
                    bank.audit(seed, thread % 2 == 0);
                } while (working.get() > 0);
                return thread;
            }
            try {
                Random random = new Random(seed + thread);
                for (int i = 0; i < transfersEach; i++) {
                    bank.transfer(random.nextInt(ACCOUNTS), random.nextInt(ACCOUNTS), 1 + random.nextInt(150));
                }
                return thread;
            } finally {
                working.decrementAndGet();
            }
        });
        assertThat(Set.copyOf(first.audit(seed, false).accounts)).anyMatch(id -> id % 2 == 1);
    }

    private void open() {
        store.transaction(tx -> {
            for (long id = 0; id < ACCOUNTS; id += 2) {
                tx.of(balances).set(id, OPENING_BALANCE);
                tx.of(index).set(id, "");
            }
            return null;
        });
    }

    private void transfer(long near, long to, long most) {
        store.transaction(tx -> {
            SortedStoreMap<Long, Long> accounts = tx.of(balances);
            Map.Entry<Long, Long> from =
                    Objects.requireNonNullElseGet(accounts.ceilingEntry(near), accounts::firstEntry);
            long amount = Math.min(most, from.getValue());
            if (amount == from.getValue()) {
                accounts.delete(from.getKey());
                tx.of(index).delete(from.getKey());
            } else {
                accounts.set(from.getKey(), from.getValue() - amount);
            }
            tx.of(index).set(to, "");
            return accounts.merge(to, amount, Long::sum);
        });
    }

    private Audit audit(long seed, boolean descending) {
        Audit audit = store.transaction(tx -> {
            SortedStoreMap<Long, Long> accounts = tx.of(descending ? balances.descendingMap() : balances);
            return new Audit(
                    accounts.values().stream().mapToLong(Long::longValue).sum(),
                    accounts.keySet().stream().sorted().toList(),
                    tx.of(index).keySet().stream().toList(),
                    tx.of(index).size());
        });
        assertThat(audit.total).as("the total, with seed %d", seed).isEqualTo(TOTAL);
        assertThat(audit.accounts)
                .as("the accounts, with seed %d", seed)
                .isEqualTo(audit.indexed)
                .hasSize(audit.counted);
        return audit;
    }
}
