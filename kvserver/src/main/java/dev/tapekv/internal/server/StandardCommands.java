package dev.tapekv.internal.server;

import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.TransactionCommands;
import dev.tapekv.internal.command.admin.ClientCommands;
import dev.tapekv.internal.command.admin.ConnectionCommands;
import dev.tapekv.internal.command.admin.IntrospectionCommands;
import dev.tapekv.internal.command.admin.ServerCommands;
import dev.tapekv.internal.command.collections.AlgebraCommands;
import dev.tapekv.internal.command.collections.HashCommands;
import dev.tapekv.internal.command.collections.ListCommands;
import dev.tapekv.internal.command.collections.ObjectCommands;
import dev.tapekv.internal.command.collections.SetCommands;
import dev.tapekv.internal.command.collections.SortCommand;
import dev.tapekv.internal.command.collections.SortedSetCommands;
import dev.tapekv.internal.command.keys.ExpiryCommands;
import dev.tapekv.internal.command.keys.KeyCommands;
import dev.tapekv.internal.command.keys.ListingCommands;
import dev.tapekv.internal.command.pubsub.PubSubCommands;
import dev.tapekv.internal.command.streams.StreamCommands;
import dev.tapekv.internal.command.strings.BitCommands;
import dev.tapekv.internal.command.strings.CounterCommands;
import dev.tapekv.internal.command.strings.LcsCommand;
import dev.tapekv.internal.command.strings.RangeCommands;
import dev.tapekv.internal.command.strings.StringCommands;
import dev.tapekv.internal.command.tape.BackupCommands;
import dev.tapekv.internal.command.tape.TapeCommands;

/** The commands that every server has. A new family of commands is added here. */
public final class StandardCommands {
    private StandardCommands() {}

    public static CommandTable table() {
        CommandTable table = new CommandTable();
        ConnectionCommands.addTo(table);
        ClientCommands.addTo(table);
        StringCommands.addTo(table);
        RangeCommands.addTo(table);
        BitCommands.addTo(table);
        LcsCommand.addTo(table);
        CounterCommands.addTo(table);
        HashCommands.addTo(table);
        SetCommands.addTo(table);
        SortedSetCommands.addTo(table);
        ListCommands.addTo(table);
        StreamCommands.addTo(table);
        AlgebraCommands.addTo(table);
        SortCommand.addTo(table);
        ObjectCommands.addTo(table);
        KeyCommands.addTo(table);
        ExpiryCommands.addTo(table);
        ListingCommands.addTo(table);
        PubSubCommands.addTo(table);
        TransactionCommands.addTo(table);
        ServerCommands.addTo(table);
        IntrospectionCommands.addTo(table);
        TapeCommands.addTo(table);
        BackupCommands.addTo(table);
        return table;
    }
}
