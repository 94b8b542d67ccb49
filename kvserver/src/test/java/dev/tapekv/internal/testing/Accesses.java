package dev.tapekv.internal.testing;

import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.compat.ReplicatedAccess;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.store.access.WriteAccess;
import java.lang.reflect.Proxy;

/** Accesses as a cluster gives them, without the cluster. */
public final class Accesses {
    private Accesses() {}

    public static WriteAccess atInitialLevel(WriteAccess access) {
        return (WriteAccess) Proxy.newProxyInstance(
                WriteAccess.class.getClassLoader(),
                new Class<?>[] {WriteAccess.class, ReplicatedAccess.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "featureLevel" -> FeatureLevel.INITIAL;
                    case "heapBytes" -> OperationExecutor.OWN_HEAP_BYTES;
                    default -> method.invoke(access, arguments);
                });
    }
}
