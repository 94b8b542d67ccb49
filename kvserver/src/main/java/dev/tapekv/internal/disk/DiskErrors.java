package dev.tapekv.internal.disk;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.regex.Pattern;

/** What a {@link Disk}'s exception means. The JDK gives no error number, only a class and the system's words. */
public final class DiskErrors {
    private static final Pattern NO_SPACE = Pattern.compile("No space left|quota exceeded|not enough space");
    private static final int BLOCK_BYTES = 4096;

    private DiskErrors() {}

    public static String explain(IOException e) {
        if (e instanceof AccessDeniedException) {
            return "no permission to read and write " + e.getMessage();
        }
        if (e instanceof NotDirectoryException || e instanceof FileAlreadyExistsException) {
            return e.getMessage() + " is not a folder";
        }
        if (e instanceof NoSuchFileException) {
            return e.getMessage() + " does not exist";
        }
        return e.getMessage() == null ? e.toString() : e.getMessage();
    }

    /** The system's words may be translated, so a write that left no space counts whatever they are. */
    public static boolean meansFull(IOException e, Disk disk) {
        return NO_SPACE.matcher(explain(e)).find()
                || (!(e instanceof FileSystemException) && disk.usableBytes() < BLOCK_BYTES);
    }

    /** Whether a file is there but could not be opened, as for want of descriptors. Nothing is in doubt after that. */
    public static boolean meansNotOpened(IOException e) {
        return e instanceof FileSystemException && !(e instanceof NoSuchFileException);
    }
}
