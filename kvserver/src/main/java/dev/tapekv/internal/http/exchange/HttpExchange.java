package dev.tapekv.internal.http.exchange;

import dev.tapekv.internal.Futures;
import dev.tapekv.internal.json.Json;
import io.undertow.server.ExchangeCompletionListener;
import io.undertow.server.HttpServerExchange;
import io.undertow.server.protocol.http.HttpContinue;
import io.undertow.util.HeaderValues;
import io.undertow.util.Headers;
import io.undertow.util.HttpString;
import io.undertow.util.Methods;
import java.io.ByteArrayInputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.xnio.IoUtils;

/**
 * One request, from its head to the last byte of its answer. It proceeds in steps on the connection's IO thread; a step
 * that throws is answered as a {@link Problem}.
 */
public final class HttpExchange implements ExchangeCompletionListener {
    /** More than this takes long enough to parse or print that it would hold up the thread's other connections. */
    private static final int MAX_INLINE_WORK_BYTES = 64 << 10;

    /** The JDK copies what is written at once into a native buffer of that size, and keeps the buffer. */
    private static final int MAX_SINGLE_WRITE_BYTES = 64 << 10;

    private final HttpServerExchange undertow;
    private final HttpConnection connection;
    private final long startNanos = System.nanoTime();
    private @Nullable AutoCloseable resource;
    private boolean waitingForServer;
    private boolean counted;
    private boolean ended;

    public HttpExchange(HttpServerExchange undertow) {
        this.undertow = undertow;
        this.connection = HttpConnection.of(undertow);
        connection.exchangeStarted(this, startNanos);
        undertow.addExchangeCompleteListener(this);
    }

    public HttpServerExchange undertow() {
        return undertow;
    }

    public HttpConnection connection() {
        return connection;
    }

    /** The path as it was sent, not yet decoded. */
    public String path() {
        String target = undertow.getRequestURI();
        if (!undertow.isHostIncludedInRequestURI()) {
            return target;
        }
        int start = target.indexOf('/', target.indexOf("//") + 2);
        return start < 0 ? "/" : target.substring(start);
    }

    /** A request header that has one value. It may be repeated, but not contradicted. */
    public @Nullable String header(HttpString name) {
        HeaderValues values = undertow.getRequestHeaders().get(name);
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
        HeaderValues values = undertow.getRequestHeaders().get(name);
        return values == null || values.isEmpty() ? null : String.join(", ", values);
    }

    public void setHeader(HttpString name, String value) {
        undertow.getResponseHeaders().put(name, value);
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
            await(CompletableFuture.supplyAsync(work, undertow.getConnection().getWorker()), next);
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

    public void respond(int status) {
        undertow.setStatusCode(status).endExchange();
    }

    public void respond(int status, String mediaType, byte[] body) {
        undertow.setStatusCode(status);
        setHeader(Headers.CONTENT_TYPE, mediaType);
        if (body.length <= MAX_SINGLE_WRITE_BYTES) {
            undertow.getResponseSender().send(ByteBuffer.wrap(body));
        } else {
            BodyWriter.send(this, body.length, new ByteArrayInputStream(body)::read);
        }
    }

    /** Answers a read. The body holds about {@code contentBytes} of keys and values, and must print the same twice. */
    public void respondJson(long contentBytes, JsonBody body) {
        compute(contentBytes, body::length, length -> {
            connection.hold(length);
            compute(contentBytes, () -> body.toBytes(length), bytes -> respond(200, JsonBody.MEDIA_TYPE, bytes));
        });
    }

    public void fail(Throwable failure) {
        boolean readLacksHeap =
                Futures.unwrap(failure) instanceof OutOfMemoryError && Methods.GET.equals(undertow.getRequestMethod());
        Problem problem = readLacksHeap ? Problem.noHeap() : Problem.of(failure);
        if (ended || undertow.isResponseStarted()) {
            connection.drop(); // A cut-off body is the only way left to say that it is wrong.
            return;
        }
        if (isError(problem.status())) {
            connection.traffic().errorLog().add(Integer.toString(problem.status()), () -> describe(problem));
        }
        if (HttpContinue.requiresContinueResponse(undertow)) {
            undertow.setPersistent(false); // The body may or may not follow.
        }
        if (problem.status() == 503) {
            setHeader(Headers.RETRY_AFTER, "1");
        }
        undertow.getResponseHeaders().remove(Headers.CONTENT_LENGTH);
        respond(problem.status(), Problem.MEDIA_TYPE, problem.toJson());
    }

    @Override
    public void exchangeEvent(HttpServerExchange completed, NextListener next) {
        end();
        next.proceed();
    }

    void end() {
        if (!ended) {
            ended = true;
            IoUtils.safeClose(resource);
            countAsAnswered();
            connection.exchangeEnded(isError(undertow.getStatusCode()));
        }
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
        InetSocketAddress client = undertow.getSourceAddress();
        return "HTTP " + problem.status() + " " + Json.quote(String.valueOf(problem.getMessage())) + " for "
                + Json.quote(undertow.getRequestMethod() + " " + path())
                + (client == null ? "" : ", sent to " + client.getHostString() + ":" + client.getPort());
    }

    private void onIoThread(Runnable task) {
        try {
            undertow.getIoThread().execute(task);
        } catch (RejectedExecutionException serverStopped) {
            // The connection has gone with its thread.
        }
    }
}
