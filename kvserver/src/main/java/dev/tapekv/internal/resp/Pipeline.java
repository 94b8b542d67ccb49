package dev.tapekv.internal.resp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.internal.command.dispatch.Dispatcher;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.protocol.Request;

/** Cuts one connection's input into batches of requests, and has them run. */
final class Pipeline {
    /** After this long, the other connections get their turn. */
    private static final long TURN_NANOS = MILLISECONDS.toNanos(2);

    /** Why {@link #run} stopped. */
    enum Stop {
        NEEDS_INPUT,
        /** Replies are parked or unsent, a command waits, or the session is ending. */
        BLOCKED,
        TURN_IS_OVER
    }

    private final RequestParser parser = new RequestParser();
    private final SharedBuffers buffers;
    private final Dispatcher dispatcher;
    private final Session session;
    private final Input input;
    private int unreportedCount;
    private boolean usedWholeTurn;

    Pipeline(SharedBuffers buffers, Dispatcher dispatcher, Session session, Input input) {
        this.buffers = buffers;
        this.dispatcher = dispatcher;
        this.session = session;
        this.input = input;
    }

    /** The number of requests that have run since this was last called. */
    int takeCount() {
        int count = unreportedCount;
        unreportedCount = 0;
        return count;
    }

    /** Whether the commands of the last {@link #run} took all the time or work that a turn has. */
    boolean usedWholeTurn() {
        return usedWholeTurn;
    }

    Stop run(long turnStartNanos) {
        usedWholeTurn = false;
        long turnEndNanos = turnStartNanos + TURN_NANOS;
        while (!session.isEnding()) {
            if (input.size() == 0) {
                return Stop.NEEDS_INPUT;
            }
            if (session.channel().isCongested() || session.isBlocked()) {
                return Stop.BLOCKED;
            }
            int count;
            try {
                do {
                    count = parseBatch();
                } while (count == 0 && widenWindow());
            } catch (ProtocolException e) {
                if (session.parkedCount() == 0) {
                    endWith(e.errorLine());
                }
                return Stop.BLOCKED;
            }
            if (count == 0) {
                return Stop.NEEDS_INPUT;
            }
            session.noteActive(turnStartNanos);
            int done = dispatcher.run(session, buffers.requests, count, turnEndNanos);
            usedWholeTurn = dispatcher.isTurnOver();
            if (done > 0) {
                input.consumeTo(buffers.requestEnds[done - 1]);
                unreportedCount += done;
            }
            if (done < count) {
                return usedWholeTurn ? Stop.TURN_IS_OVER : Stop.BLOCKED;
            }
            if (input.size() > 0 && (usedWholeTurn || System.nanoTime() - turnEndNanos > 0)) {
                return Stop.TURN_IS_OVER;
            }
        }
        return Stop.BLOCKED;
    }

    /** Runs nothing more. The client is told why, unless the line is empty. */
    void endWith(String errorLine) {
        input.discard();
        session.close();
        if (!errorLine.isEmpty()) {
            session.reply().error(errorLine);
        }
    }

    /** For a window without a whole request. Returns false if what waits behind it is no help. */
    private boolean widenWindow() throws ProtocolException {
        if (input.isAllInWindow() || parser.neededBytes() > input.size()) {
            return false;
        }
        if (parser.neededBytes() <= buffers.input.length) {
            input.fillWindow();
            return true;
        }
        while (parser.neededBytes() <= input.size()) {
            int from = parser.resumeOffset();
            int count = input.showFrom(from);
            int end = parser.resume(input.bytes(), -from, count, buffers.requests[0]);
            if (end != RequestParser.INCOMPLETE) {
                input.gather(from + end);
                return true;
            }
        }
        return false;
    }

    /** A fault behind whole requests ends the batch, and is met again once they have run. */
    private int parseBatch() throws ProtocolException {
        // Until AUTH has run, it is not known which limits the request after it is under.
        int maxCount = session.isAuthenticated() ? buffers.requests.length : 1;
        parser.setAuthenticated(session.isAuthenticated());
        int count = 0;
        int position = input.start();
        while (count < maxCount && position < input.end()) {
            Request request = buffers.requests[count];
            try {
                position = parser.parse(input.bytes(), position, input.end(), request);
            } catch (ProtocolException e) {
                if (count == 0) {
                    throw e;
                }
                break;
            }
            if (position == RequestParser.INCOMPLETE) {
                break;
            }
            if (request.count() > 0) {
                buffers.requestEnds[count++] = position;
            } else if (count == 0) {
                input.consumeTo(position);
            }
        }
        if (count > 0) {
            parser.forget();
        }
        return count;
    }
}
