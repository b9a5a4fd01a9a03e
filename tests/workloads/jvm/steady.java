import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** A light load of allocation and contention in flat memory, until standard input closes. */
final class steady {
    private static final Object MONITOR = new Object();
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final byte[][] KEPT = new byte[64][];

    private steady() {
    }

    private static void work() {
        for (int round = 0; ; round = (round + 1) % KEPT.length) {
            synchronized (MONITOR) {
                KEPT[round] = new byte[32 * 1024];
                LockSupport.parkNanos(1_000_000);
            }
            LOCK.lock();
            try {
                LockSupport.parkNanos(2_000_000);
            } finally {
                LOCK.unlock();
            }
        }
    }

    public static void main(String[] arguments) throws IOException {
        for (int i = 0; i < 3; i++) {
            Thread worker = new Thread(steady::work, "worker-" + i);
            worker.setDaemon(true);
            worker.start();
        }
        System.out.println("ready");
        while (System.in.read() >= 0) {
            continue;
        }
        System.out.println("done");
        System.exit(7);
    }
}
