package dev.tapekv.internal.http.exchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.undertow.server.HttpServerExchange;
import io.undertow.util.DateUtils;
import io.undertow.util.HeaderMap;
import io.undertow.util.HeaderValues;
import io.undertow.util.StatusCodes;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Date;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** A {@linkplain PlainParser plain} request, whose answer goes out in one piece. */
final class PlainExchange extends HttpExchange {
    /** With the headers, it fits a buffer of the pool. */
    private static final int MAX_BODY_BYTES = 12 << 10;

    private static final byte[] NO_BODY = {};

    private record DateLine(long second, String text) {}

    /** Racy, and safe: a record's fields are final. */
    private static DateLine date = new DateLine(0, "");

    private final PlainConnection owner;
    private final PlainParser.Request request;
    private int status;

    PlainExchange(HttpConnection connection, PlainConnection owner, PlainParser.Request request) {
        super(connection, request.method(), request.headers(), new HeaderMap());
        this.owner = owner;
        this.request = request;
    }

    @Override
    public HttpServerExchange undertow() {
        throw new IllegalStateException("a plain request cannot stream");
    }

    @Override
    public String path() {
        return request.path();
    }

    @Override
    String queryString() {
        return "";
    }

    @Override
    public void readBody(LongConsumer sizeCheck, Consumer<byte[]> next) {
        sizeCheck.accept(request.body().length);
        next.accept(request.body());
    }

    @Override
    public boolean startOverUnlessFits(int bodyBytes) {
        if (bodyBytes <= MAX_BODY_BYTES) {
            return false;
        }
        abandon();
        owner.giveToUndertow();
        return true;
    }

    @Override
    public void respond(int code) {
        respond(code, NO_BODY);
    }

    @Override
    void respond(int code, byte[] body) {
        status = code;
        owner.send(this, body);
    }

    void writeTo(ByteBuffer target, byte[] body) {
        StringBuilder head = new StringBuilder(384).append("HTTP/1.1 ").append(status);
        head.append(' ').append(StatusCodes.getReason(status)).append("\r\n").append(dateLine());
        for (HeaderValues values : responseHeaders) {
            for (int i = 0; i < values.size(); i++) {
                head.append(values.getHeaderName())
                        .append(": ")
                        .append(values.get(i))
                        .append("\r\n");
            }
        }
        if (status != StatusCodes.NO_CONTENT && status != StatusCodes.NOT_MODIFIED) {
            head.append("Content-Length: ").append(body.length).append("\r\n");
        }
        target.put(head.append("\r\n").toString().getBytes(ISO_8859_1)).put(body);
    }

    private static String dateLine() {
        long second = System.currentTimeMillis() / 1000;
        DateLine line = date;
        if (line.second != second) {
            line = new DateLine(
                    second, "Date: " + DateUtils.toDateString(Date.from(Instant.ofEpochSecond(second))) + "\r\n");
            date = line;
        }
        return line.text;
    }

    @Override
    boolean prepareToFail() {
        return status == 0;
    }

    @Override
    int status() {
        return status;
    }
}
