package dev.tapekv.internal.cli;

import picocli.CommandLine.Mixin;

/** A command that talks to a running server. */
abstract class RemoteCommand extends ToolCommand {
    @Mixin
    ConnectOptions server;
}
