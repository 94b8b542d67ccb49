package dev.tapekv.internal.cli.tool;

import picocli.CommandLine.Mixin;

/** A command that talks to a running server. */
public abstract class RemoteCommand extends ToolCommand {
    @Mixin
    protected ConnectOptions server;
}
