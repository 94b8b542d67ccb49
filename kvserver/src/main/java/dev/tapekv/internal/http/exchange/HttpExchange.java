package dev.tapekv.internal.http.exchange;

import dev.tapekv.internal.Futures;
import dev.tapekv.internal.json.Json;
import io.undertow.server.HttpServerExchange;
import io.undertow.util.HeaderMap;
import io.undertow.util.HeaderValues;
import io.undertow.util.Headers;
import io.undertow.util.HttpString;
import io.undertow.util.Methods;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.xnio.IoUtils;

/**
 * One request, from its head to the last byte of its answer. It proceeds in steps on the connection's IO thread; a step
 * that throws is answered as a {@link Problem}.
 */
public abstract sealed class HttpExchange permits PlainExchange, UndertowExchange {
    /** More than this takes long enough to parse or print that it would hold up the thread's other connections. */
    private static final int MAX_INLINE_WORK_BYTES = 64 << 10;

    private final HttpConnection connection;
    private final HttpString method;
    private final HeaderMap requestHeaders;
    final HeaderMap responseHeaders;
    private final long startNanos = System.nanoTime();
    private @Nullable AutoCloseable resource;
    private boolean waitingForServer;
    private boolean counted;
    private boolean ended;

    HttpExchange(HttpConnection connection, HttpString method, HeaderMap requestHeaders, HeaderMap responseHeaders) {
        this.connection = connection;
        this.method = method;
        this.requestHeaders = requestHeaders;
        this.responseHeaders = responseHeaders;
        connection.exchangeStarted(this, startNanos);
    }

    /** For streaming. The GET of a key must ask {@link #startOverUnlessFits} first. */
    public abstract HttpServerExchange undertow();

    public HttpConnection connection() {
        return connection;
    }

    public HttpString method() {
        return method;
    }

    /** The path as it was sent, not yet decoded. */
    public abstract String path();

    abstract String queryString();

    /** Hands the whole body to {@code next}. {@code sizeCheck} throws for a size past the route's limit. */
    public abstract void readBody(LongConsumer sizeCheck, Consumer<byte[]> next);

    /** For a read. Returns true if this exchange cannot send so much, and has ended; one that can gets the same request. */
    public abstract boolean startOverUnlessFits(int bodyBytes);

    public abstract void respond(int status);

    abstract void respond(int status, byte[] body);

    /** Returns false if it is too late, because the answer has begun. */
    abstract boolean prepareToFail();

    abstract int status();

    /** A request header that has one value. It may be repeated, but not contradicted. */
    public @Nullable String header(HttpString name) {
        HeaderValues values = requestHeaders.get(name);
        if (values == null || values.isEmpty()) {
            return null;
        }
        if (values.size() > 1 && !values.stream().allMatch(values.getFirst()::equals)) {
            throw new Problem(400, "the header " + name + " is given twice, with different values");
        }
        return values.getFirst();
    }

    /** A request header that is a list, its repeats joined by commas. */
    public @Nullable String listHeader(HttpString name) {
        HeaderValues values = requestHeaders.get(name);
        return values == null || values.isEmpty() ? null : String.join(", ", values);
    }

    public void setHeader(HttpString name, String value) {
        responseHeaders.put(name, value);
    }

    public void addHeader(HttpString name, String value) {
        responseHeaders.add(name, value);
    }

    public void step(Runnable step) {
        if (ended) {
            return; // The client has gone.
        }
        try {
            step.run();
        } catch (RuntimeException | OutOfMemoryError | InternalError e) { // The last is a fault in a mapped file.
            fail(e);
        }
    }

    /** Goes on with {@code next} once another thread has produced the result. */
    public <T> void await(CompletableFuture<T> future, Consumer<T> next) {
        pause();
        var unused = future.whenComplete((result, failure) -> onIoThread(() -> resume(() -> {
            if (failure == null) {
                next.accept(result);
            } else {
                fail(failure);
            }
        })));
    }

    /** Does work that is proportional to {@code bytes}, on a worker thread if that is much. */
    public <T> void compute(long bytes, Supplier<T> work, Consumer<T> next) {
        if (bytes <= MAX_INLINE_WORK_BYTES) {
            next.accept(work.get());
        } else {
            await(CompletableFuture.supplyAsync(work, connection.channel.getWorker()), next);
        }
    }

    /** Until {@link #resume}, it is not the client's fault that nothing moves. */
    public void pause() {
        waitingForServer = true;
    }

    public void resume(Runnable step) {
        waitingForServer = false;
        connection.moved(System.nanoTime());
        step(step);
    }

    boolean isWaitingForServer() {
        return waitingForServer;
    }

    /** Closes this when the exchange ends, however it ends. */
    public void own(AutoCloseable owned) {
        if (ended) {
            IoUtils.safeClose(owned);
        } else {
            resource = owned;
        }
    }

    public void respond(int status, String mediaType, byte[] body) {
        setHeader(Headers.CONTENT_TYPE, mediaType);
        respond(status, body);
    }

    /** Answers a read. The body holds about {@code contentBytes} of keys and values, and must print the same twice. */
    public void respondJson(long contentBytes, JsonBody body) {
        compute(contentBytes, body::length, length -> {
            connection.hold(length);
            compute(contentBytes, () -> body.toBytes(length), bytes -> respond(200, JsonBody.MEDIA_TYPE, bytes));
        });
    }

    public void fail(Throwable failure) {
        boolean readLacksHeap = Futures.unwrap(failure) instanceof OutOfMemoryError && Methods.GET.equals(method);
        Problem problem = readLacksHeap ? Problem.noHeap() : Problem.of(failure);
        if (ended || !prepareToFail()) {
            connection.drop(); // A cut-off body is the only way left to say that it is wrong.
            return;
        }
        if (isError(problem.status())) {
            connection.traffic().errorLog().add(Integer.toString(problem.status()), () -> describe(problem));
        }
        if (problem.status() == 503) {
            setHeader(Headers.RETRY_AFTER, "1");
        }
        responseHeaders.remove(Headers.CONTENT_LENGTH);
        respond(problem.status(), Problem.MEDIA_TYPE, problem.toJson());
    }

    void end() {
        if (!ended) {
            ended = true;
            IoUtils.safeClose(resource);
            countAsAnswered();
            connection.exchangeEnded(isError(status()));
        }
    }

    /** Ends it without a trace in the metrics. */
    void abandon() {
        counted = true;
        end();
    }

    /** Adds the request and its time so far to the metrics, unless that has been done. */
    void countAsAnswered() {
        if (!counted) {
            counted = true;
            connection.traffic().answered(1, startNanos);
        }
    }

    /** A missing key or an unmet condition is none. */
    private static boolean isError(int status) {
        return status >= 400 && status != 404 && status != 412;
    }

    private String describe(Problem problem) {
        InetSocketAddress client = connection.channel.getPeerAddress(InetSocketAddress.class);
        return "HTTP " + problem.status() + " " + Json.quote(String.valueOf(problem.getMessage())) + " for "
                + Json.quote(method + " " + path())
                + (client == null ? "" : ", sent to " + client.getHostString() + ":" + client.getPort());
    }

    private void onIoThread(Runnable task) {
        try {
            connection.channel.getIoThread().execute(task);
        } catch (RejectedExecutionException serverStopped) {
            // The connection has gone with its thread.
        }
    }
}
