package dev.tapekv.internal.http.exchange;

import io.undertow.server.ExchangeCompletionListener;
import io.undertow.server.HttpServerExchange;
import io.undertow.server.protocol.http.HttpContinue;
import io.undertow.util.Headers;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** A request that Undertow has parsed, and whose answer it writes. */
public final class UndertowExchange extends HttpExchange implements ExchangeCompletionListener {
    /** The JDK copies what is written at once into a native buffer of that size, and keeps the buffer. */
    private static final int MAX_SINGLE_WRITE_BYTES = 64 << 10;

    private final HttpServerExchange undertow;

    public UndertowExchange(HttpServerExchange undertow) {
        super(
                HttpConnection.of(undertow),
                undertow.getRequestMethod(),
                undertow.getRequestHeaders(),
                undertow.getResponseHeaders());
        this.undertow = undertow;
        undertow.addExchangeCompleteListener(this);
    }

    /** Takes the memory for the request's head, and decides whether the connection outlasts it. */
    public void accountForHead() {
        if (!connection().holdHead((long) path().length() + queryString().length())) {
            undertow.setPersistent(false); // The parser would keep its grown buffers for as long as the connection.
        }
        if (undertow.isHttp10() && undertow.isPersistent()) {
            setHeader(Headers.CONNECTION, "keep-alive"); // HTTP/1.1 needs no telling.
        }
    }

    @Override
    public HttpServerExchange undertow() {
        return undertow;
    }

    @Override
    public String path() {
        String target = undertow.getRequestURI();
        if (!undertow.isHostIncludedInRequestURI()) {
            return target;
        }
        int start = target.indexOf('/', target.indexOf("//") + 2);
        return start < 0 ? "/" : target.substring(start);
    }

    @Override
    String queryString() {
        return undertow.getQueryString();
    }

    @Override
    public void readBody(LongConsumer sizeCheck, Consumer<byte[]> next) {
        BodyReader.read(this, sizeCheck, next);
    }

    @Override
    public boolean startOverUnlessFits(int bodyBytes) {
        return false;
    }

    @Override
    public void respond(int status) {
        undertow.setStatusCode(status).endExchange();
    }

    @Override
    void respond(int status, byte[] body) {
        undertow.setStatusCode(status);
        if (body.length <= MAX_SINGLE_WRITE_BYTES) {
            undertow.getResponseSender().send(ByteBuffer.wrap(body));
        } else {
            BodyWriter.send(this, body.length, new ByteArrayInputStream(body)::read);
        }
    }

    @Override
    boolean prepareToFail() {
        if (HttpContinue.requiresContinueResponse(undertow)) {
            undertow.setPersistent(false); // The body may or may not follow.
        }
        return !undertow.isResponseStarted();
    }

    @Override
    int status() {
        return undertow.getStatusCode();
    }

    @Override
    public void exchangeEvent(HttpServerExchange completed, NextListener next) {
        end();
        next.proceed();
    }
}
