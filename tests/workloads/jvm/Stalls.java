import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The words of Lab that make threads stand still. */
final class Stalls {
    private static volatile long total;

    /** A virtual thread cannot leave its carrier while it initializes a class, on any JDK. */
    private static final class Driver {
        static {
            while (Lab.RELEASE.getCount() > 0) {
                LockSupport.parkNanos(1_000_000_000);
            }
        }

        static void connect() {
            total++;
        }
    }

    private Stalls() {
    }

    private static long crunch(int count) {
        long value = 1;
        for (int i = 0; i < count; i++) {
            value = value * 6364136223846793005L + (value >>> 7) + i;
        }
        return value;
    }

    /** Run with -Xbatch, so that the loop is compiled when the warm-up ends. */
    private static void delaySafepoints() {
        for (int i = 0; i < 20_000; i++) {
            total += crunch(200);
        }
        Lab.start("cruncher", () -> {
            while (true) {
                total += crunch(100_000_000);
            }
        });
        Lab.start("restless", () -> {
            while (true) {
                Thread.sleep(5);
            }
        });
    }

    private static void deadlockInRing(int count) throws InterruptedException {
        Object[] forks = new Object[count];
        CountDownLatch seated = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            forks[i] = new Object();
        }
        for (int i = 0; i < count; i++) {
            Object left = forks[i];
            Object right = forks[(i + 1) % count];
            Lab.start("diner-" + i, () -> {
                synchronized (left) {
                    seated.countDown();
                    seated.await();
                    synchronized (right) {
                        total++;
                    }
                }
            });
        }
        seated.await();
    }

    private static void query(Semaphore connections) throws InterruptedException {
        connections.acquire();
    }

    private static void exhaustPool(boolean virtual) throws Exception {
        Semaphore connections = new Semaphore(0);
        Semaphore jobs = new Semaphore(0);
        for (int i = 0; i < 12; i++) {
            Lab.Job request = () -> query(connections);
            Lab.awaitStill(virtual ? Lab.startVirtual(request) : Lab.start("request", request));
            Thread worker = new Thread(() -> jobs.acquireUninterruptibly(), "job worker");
            worker.setDaemon(true);
            worker.start();
            Lab.awaitStill(worker);
        }
    }

    private static void export(Lock lock) throws InterruptedException {
        lock.lock();
        Lab.RELEASE.await();
        lock.unlock();
    }

    private static void update(Lock lock) {
        lock.lock();
        lock.unlock();
    }

    private static void holdUpWriter() throws InterruptedException {
        ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
        Lab.awaitStill(Lab.start("reader", () -> export(shared.readLock())));
        Lab.awaitStill(Lab.start("writer", () -> update(shared.writeLock())));
    }

    private static void queueVirtualThreads() throws Exception {
        Lock lock = new ReentrantLock();
        Lab.awaitStill(Lab.startVirtual(() -> export(lock)));
        for (int i = 0; i < 30; i++) {
            Lab.awaitStill(Lab.startVirtual(() -> update(lock)));
        }
    }

    private static void pinCarrier() throws Exception {
        Lab.awaitStill(Lab.startVirtual(Driver::connect));
        for (int i = 0; i < 5; i++) {
            Lab.startVirtual(() -> total++);
        }
    }

    private static void idle(int count, int depth) throws InterruptedException {
        if (depth > 0) {
            idle(count, depth - 1);
        } else if (count == 0) {
            Lab.RELEASE.await();
        } else {
            for (int i = 0; i < count; i++) {
                Lab.start("idler-" + i, () -> idle(0, 40));
            }
        }
    }

    /** Three threads wait behind each of some holds. Returns what they waited in all. */
    private static long timeHolds(int holds) throws InterruptedException {
        AtomicLong waitedNs = new AtomicLong();
        Thread[] waiters = new Thread[3];
        for (int hold = 0; hold < holds; hold++) {
            synchronized (waitedNs) {
                for (int i = 0; i < waiters.length; i++) {
                    waiters[i] = Lab.start("waiter", () -> {
                        long began = System.nanoTime();
                        synchronized (waitedNs) {
                            waitedNs.addAndGet(System.nanoTime() - began);
                        }
                    });
                }
                Thread.sleep(200);
            }
            for (Thread waiter : waiters) {
                waiter.join();
            }
            Thread.sleep(100);
        }
        return waitedNs.get();
    }

    static Object carryOut(String word) throws Exception {
        switch (word) {
            case "crunch": delaySafepoints(); break;
            case "ring": deadlockInRing(2000); break;
            case "pool": exhaustPool(false); break;
            case "virtual pool": exhaustPool(true); break;
            case "reader": holdUpWriter(); break;
            case "virtual queue": queueVirtualThreads(); break;
            case "pin": pinCarrier(); break;
            case "crowd": idle(3000, 0); break;
            case "holds": return timeHolds(40);
            default: throw new IllegalArgumentException(word);
        }
        return "";
    }
}
