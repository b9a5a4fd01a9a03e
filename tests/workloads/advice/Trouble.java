import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Trouble NAME: a fixed amount of work with one thing wrong, or nothing. */
final class Trouble {
    private static final Object LEFT = new Object();
    private static final Object RIGHT = new Object();
    private static volatile Object sink;
    private static volatile long total;

    private Trouble() {
    }

    /** Each one holds a copy of Trouble. */
    private static final class Loader extends ClassLoader {
        Class<?> define(byte[] code) {
            return defineClass(null, code, 0, code.length);
        }
    }

    private static void rest(long millis) {
        LockSupport.parkNanos(millis * 1_000_000);
    }

    private static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void churn(int rounds, int kept, int bytes) {
        Object[] ring = new Object[kept];
        for (int round = 0; round < rounds; round++) {
            ring[round % kept] = new byte[bytes];
        }
        sink = ring;
    }

    private static void loadClasses() throws Exception {
        byte[] code = new byte[1 << 16];
        int size = 0;
        try (InputStream in = Trouble.class.getResourceAsStream("Trouble.class")) {
            for (int got; (got = in.read(code, size, code.length - size)) > 0; ) {
                size += got;
            }
        }
        code = Arrays.copyOf(code, size);
        List<Class<?>> kept = new ArrayList<>();
        for (int i = 0; i < 3000; i++) {
            kept.add(new Loader().define(code));
        }
        sink = kept;
    }

    private static long spin(int count) {
        long value = 1;
        for (int i = 0; i < count; i++) {
            value = value * 6364136223846793005L + (value >>> 7) + i;
        }
        return value;
    }

    private static void stopSlowly() {
        for (int i = 0; i < 20_000; i++) {
            total += spin(200);
        }
        rest(200);
        start("spinner", () -> {
            while (true) {
                total += spin(100_000_000);
            }
        });
        for (int i = 0; i < 6; i++) {
            rest(20);
            sink = Thread.getAllStackTraces();
        }
    }

    private static void lockBoth(Object first, Object second) {
        while (true) {
            synchronized (first) {
                rest(50);
                synchronized (second) {
                    total++;
                }
            }
        }
    }

    private static void queue() {
        for (int i = 0; i < 30; i++) {
            synchronized (LEFT) { // the hot lock
                rest(10);
            }
            rest(1);
        }
    }

    private static void serve() {
        while (true) {
            synchronized (LEFT) {
                total++;
            }
            churn(100, 10, 1000);
            rest(50);
        }
    }

    private static void inThreads(int count, Runnable work) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(start("worker-" + i, work));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    public static void main(String[] arguments) throws Exception {
        // The agent follows the JVM's log from a moment after the start.
        rest(300);
        switch (arguments[0]) {
            case "humongous":
                churn(3000, 4, 700_000);
                break;
            case "full":
                churn(400_000, 36_000, 1000);
                break;
            case "overflow":
                churn(120_000, 36_000, 1000);
                break;
            case "young":
                churn(20_000_000, 20_000, 32);
                break;
            case "stall":
                inThreads(2, () -> churn(3_000_000, 50_000, 48));
                break;
            case "metadata":
                loadClasses();
                break;
            case "safepoint":
                stopSlowly();
                break;
            case "explicit":
                for (int i = 0; i < 30; i++) {
                    churn(1000, 10, 1000);
                    System.gc();
                }
                break;
            case "lock":
                inThreads(4, Trouble::queue);
                break;
            case "deadlock":
                start("left-first", () -> lockBoth(LEFT, RIGHT));
                start("right-first", () -> lockBoth(RIGHT, LEFT)).join();
                break;
            default:
                inThreads(Integer.parseInt(arguments[1]), Trouble::serve);
        }
    }
}
