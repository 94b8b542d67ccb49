package dev.tapekv.internal.http.exchange;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.FailureKind;
import dev.tapekv.internal.Futures;
import io.undertow.util.StatusCodes;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.Map;
import org.xnio.conduits.StreamSinkConduit;

/** An answer in {@code application/problem+json} (RFC 9457). A route may throw it from any of its steps. */
public final class Problem extends RuntimeException {
    static final String MEDIA_TYPE = "application/problem+json";
    private static final long serialVersionUID = 1;

    private final int status;
    private final transient Map<String, Object> moreFields;

    public Problem(int status, String detail) {
        this(status, detail, Map.of());
    }

    private Problem(int status, String detail, Map<String, Object> moreFields) {
        super(detail, null, false, false);
        this.status = status;
        this.moreFields = moreFields;
    }

    public static Problem of(Throwable wrapped) {
        Throwable failure = Futures.unwrap(wrapped);
        if (failure instanceof Problem problem) {
            return problem;
        }
        int status = FailureKind.of(failure).httpStatus();
        if (status != 500 || failure instanceof TapeKvException) {
            return new Problem(status, String.valueOf(failure.getMessage()));
        }
        System.getLogger(Problem.class.getName()).log(Level.ERROR, "An HTTP request failed", failure);
        return new Problem(500, "an unexpected error; the server's log has the details");
    }

    /** For a request that has changed nothing. A heap with room enough may lack it in one piece. */
    static Problem noHeap() {
        return new Problem(503, "the server's heap has no room for this request; try again, or give it more (-Xmx)");
    }

    /** The same problem, blamed on one operation of a batch. */
    public Problem inOperation(int index) {
        return new Problem(status, "operations[" + index + "]: " + getMessage(), Map.of("operation", index));
    }

    public Problem with(Map<String, Object> fields) {
        return new Problem(status, String.valueOf(getMessage()), fields);
    }

    int status() {
        return status;
    }

    public byte[] toJson() {
        return JsonBody.object(json -> {
            json.writeStringField("title", StatusCodes.getReason(status));
            json.writeNumberField("status", status);
            json.writeStringField("detail", getMessage());
            JsonBody.writeFields(json, moreFields);
        });
    }

    /** Tries once to write a whole response, on a connection that is about to close. */
    void sendRaw(StreamSinkConduit sink) {
        byte[] body = toJson();
        String head = "HTTP/1.1 " + status + " " + StatusCodes.getReason(status) + "\r\nContent-Type: " + MEDIA_TYPE
                + "\r\nContent-Length: " + body.length + "\r\nConnection: close\r\n\r\n";
        try {
            sink.write(new ByteBuffer[] {ByteBuffer.wrap(head.getBytes(US_ASCII)), ByteBuffer.wrap(body)}, 0, 2);
            sink.flush();
        } catch (IOException clientIsGone) {
            // Nobody is left to tell.
        }
    }
}
