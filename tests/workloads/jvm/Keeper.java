import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The words of Lab that allocate and keep memory. Each answers with the amount that it kept. */
final class Keeper {
    private static final List<Object> KEPT = new ArrayList<>();
    private static volatile Object sink;
    private static byte[] code;

    /** What is defined again and again. */
    static final class Template1 {
    }

    /** Holds one class. */
    private static final class PageLoader extends ClassLoader {
        Class<?> compile() {
            return defineClass(null, code, 0, code.length);
        }
    }

    private Keeper() {
    }

    private static void remember() {
        KEPT.add(new long[126]);
    }

    private static void render() {
        sink = new char[504];
    }

    /** Each array takes 1,024 bytes, and three are dropped for one that is kept. */
    private static long keepObjects(int count) {
        for (int i = 0; i < count; i++) {
            remember();
            for (int dropped = 0; dropped < 3; dropped++) {
                render();
            }
        }
        return count * 1024L;
    }

    private static long keepBuffers(int count, int bytes) {
        for (int i = 0; i < count; i++) {
            KEPT.add(ByteBuffer.allocateDirect(bytes));
        }
        return (long) count * bytes;
    }

    private static long keepClasses(int count) throws IOException {
        try (InputStream in = Keeper.class.getResourceAsStream("Keeper$Template1.class")) {
            byte[] whole = new byte[4096];
            code = Arrays.copyOf(whole, in.read(whole));
        }
        for (int i = 0; i < count; i++) {
            KEPT.add(new PageLoader().compile());
        }
        return count;
    }

    /** Leaves no room at all, and then stands still. */
    private static void fillHeap() {
        LockSupport.parkNanos(1);
        int length = 1 << 16;
        while (length > 0) {
            try {
                Object[] link = new Object[length];
                link[0] = sink;
                sink = link;
            } catch (OutOfMemoryError full) {
                length /= 16;
            }
        }
        while (true) {
            LockSupport.park();
        }
    }

    /** Drops 100 MB a second, at the end of a stack as deep as a server's. */
    private static void serve(int depth) {
        if (depth > 0) {
            serve(depth - 1);
            return;
        }
        for (int i = 0; i < 2000; i++) {
            render();
        }
    }

    private static void repeat(Lab.Job step) {
        Lab.start("repeater", () -> {
            while (true) {
                step.run();
                Thread.sleep(20);
            }
        });
    }

    static Object carryOut(String word) throws Exception {
        switch (word) {
            case "memory objects": return keepObjects(100_000);
            case "memory buffers": return keepBuffers(8, 4 << 20);
            case "memory classes": return keepClasses(300);
            case "memory huge": sink = new byte[9 << 20]; break;
            case "memory serve": repeat(() -> serve(40)); break;
            case "memory fill": fillHeap(); break;
            case "memory drop": KEPT.clear(); break;
            default: throw new IllegalArgumentException(word);
        }
        return "";
    }
}
