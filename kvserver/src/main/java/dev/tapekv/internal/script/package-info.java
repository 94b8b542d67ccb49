/**
 * Lua scripts that clients send. The interpreter is native code, reached through JNI; the sandbox and most of the libraries
 * that a script sees are written in Lua, in this package's resources. Only the actor runs scripts.
 */
package dev.tapekv.internal.script;
