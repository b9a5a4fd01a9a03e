import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Carries out its arguments, or else the lines of its input, and answers each with "did WORD" and
 * what it measured. The tests find lines of this file by the comments that end them.
 */
final class Lab {
    static final CountDownLatch RELEASE = new CountDownLatch(1);
    private static final long HOLD_MS = 300;
    private static final Object[] KEPT = new Object[2000];
    private static volatile Object sink;
    private static volatile long waitedNs;

    /** Something to lock. */
    static final class Ledger {
    }

    /** Work that may be interrupted. */
    interface Job {
        void run() throws Exception;
    }

    private Lab() {
    }

    private static Runnable unchecked(Job job) {
        return () -> {
            try {
                job.run();
            } catch (Exception error) {
                throw new IllegalStateException(error);
            }
        };
    }

    static Thread start(String name, Job job) {
        Thread thread = new Thread(unchecked(job), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static Thread startVirtual(Job job) throws ReflectiveOperationException {
        return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
            .invoke(null, unchecked(job));
    }

    static Thread awaitStill(Thread thread) throws InterruptedException {
        while (thread.getState() == Thread.State.RUNNABLE) {
            Thread.sleep(1);
        }
        return thread;
    }

    private static void churn() {
        Random random = new Random(1);
        for (int i = 1; i <= 40_000; i++) {
            sink = new byte[10_000];
            if (i % 4 == 0) {
                KEPT[random.nextInt(KEPT.length)] = sink;
            }
            if (i % 4000 == 0) {
                sink = new byte[3_000_000];
            }
            if (i % 20_000 == 0) {
                System.gc();
            }
        }
    }

    /** A long list takes long to mark, and cannot be shared among the collector's threads. */
    private static void growList() {
        Object[] list = null;
        for (int i = 0; i < 6_000_000; i++) {
            list = new Object[] {list};
        }
        sink = list;
    }

    private static void enter(Object monitor) {
        long began = System.nanoTime();
        synchronized (monitor) { // monitor wait
            waitedNs = System.nanoTime() - began;
        }
    }

    private static void acquire(Lock lock) {
        long began = System.nanoTime();
        lock.lock(); // lock wait
        waitedNs = System.nanoTime() - began;
        lock.unlock();
    }

    private static long holdMonitor(Object monitor, boolean virtual) throws Exception {
        Thread waiter;
        Job job = () -> enter(monitor);
        synchronized (monitor) {
            waiter = awaitStill(virtual ? startVirtual(job) : start("waiter", job));
            Thread.sleep(HOLD_MS);
        }
        waiter.join();
        return waitedNs;
    }

    private static long holdLock(Lock held, Lock wanted) throws InterruptedException {
        held.lock();
        Thread waiter = awaitStill(start("waiter", () -> acquire(wanted)));
        Thread.sleep(HOLD_MS);
        held.unlock();
        waiter.join();
        return waitedNs;
    }

    private static void hog(Object monitor, Lock lock) throws InterruptedException {
        synchronized (monitor) {
            lock.lock();
            RELEASE.await(); // hog
            lock.unlock();
        }
    }

    private static void stick() throws InterruptedException {
        Ledger monitor = new Ledger();
        Lock lock = new ReentrantLock();
        awaitStill(start("hog 😀", () -> hog(monitor, lock)));
        awaitStill(start("stuck on monitor", () -> enter(monitor)));
        awaitStill(start("stuck on lock", () -> acquire(lock)));
    }

    private static void deadlock() throws InterruptedException {
        Ledger monitor = new Ledger();
        Lock lock = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        start("left", () -> {
            synchronized (monitor) {
                both.countDown();
                both.await();
                acquire(lock);
            }
        });
        start("right", () -> {
            lock.lock();
            both.countDown();
            both.await();
            enter(monitor);
        });
        both.await();
        start("bystander", () -> enter(monitor));
    }

    private static void idlePool() throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(8, job -> {
            Thread thread = new Thread(job, "idler");
            thread.setDaemon(true);
            return thread;
        });
        for (int i = 0; i < 16; i++) {
            pool.execute(() -> { });
            Thread.sleep(20);
        }
        sink = pool;
    }

    private static void borrow(BlockingQueue<Object> connections) throws InterruptedException {
        connections.take(); // borrow
    }

    private static void drainPool() throws InterruptedException {
        BlockingQueue<Object> connections = new ArrayBlockingQueue<>(1);
        for (int i = 0; i < 40; i++) {
            awaitStill(start("request-" + i, () -> borrow(connections)));
        }
    }

    /** One wait for each of more locks than the agent keeps. */
    private static int manyLocks() throws InterruptedException {
        final int count = 5000;
        BlockingQueue<Object> next = new ArrayBlockingQueue<>(1);
        Thread waiter = start("waiter", () -> {
            for (int i = 0; i < count; i++) {
                enter(next.take());
            }
        });
        for (int i = 0; i < count; i++) {
            Ledger monitor = new Ledger();
            synchronized (monitor) {
                next.put(monitor);
                while (!next.isEmpty() || waiter.getState() != Thread.State.BLOCKED) {
                    LockSupport.parkNanos(20_000);
                }
            }
        }
        waiter.join();
        return count;
    }

    private static native long profiledParks();

    /** Loads another agent that hooks Unsafe.park, and says whether it sees a park. */
    private static boolean profilerSeesPark() {
        System.load(System.getProperty("java.class.path") + "/park_profiler.so");
        long before = profiledParks();
        LockSupport.parkNanos(1);
        return profiledParks() > before;
    }

    private static String ownFigures() {
        com.sun.management.ThreadMXBean threads =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long metaspace = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            metaspace += "Metaspace".equals(pool.getName()) ? pool.getUsage().getUsed() : 0;
        }
        return "{\"cpu\":" + threads.getCurrentThreadCpuTime() + ",\"metaspace\":" + metaspace
            + ",\"allocated\":" + threads.getThreadAllocatedBytes(mainId()) + "}";
    }

    @SuppressWarnings("deprecation")
    private static long mainId() {
        return Thread.currentThread().getId();
    }

    private static Object carryOut(String word) throws Exception {
        ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
        Lock lock = new ReentrantLock();
        switch (word) {
            case "monitor": return holdMonitor(new Ledger(), false);
            case "class": return holdMonitor(Ledger.class, false);
            case "virtual": return holdMonitor(new Ledger(), true);
            case "lock": return holdLock(lock, lock);
            case "rwlock": return holdLock(shared.writeLock(), shared.readLock());
            case "many": return manyLocks();
            case "profiler": return profilerSeesPark();
            case "figures": return ownFigures();
            case "churn": churn(); break;
            case "gc": System.gc(); break;
            case "rest": Thread.sleep(250); break;
            case "list": growList(); break;
            case "dump": Thread.getAllStackTraces(); break;
            case "stick": stick(); break;
            case "release": RELEASE.countDown(); break;
            case "deadlock": deadlock(); break;
            case "idle": idlePool(); break;
            case "drain": drainPool(); break;
            default:
                return word.startsWith("memory ") ? Keeper.carryOut(word) : Stalls.carryOut(word);
        }
        return "";
    }

    public static void main(String[] arguments) throws Exception {
        for (String word : arguments) {
            System.out.println("did " + word + " " + carryOut(word));
        }
        if (arguments.length == 0) {
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
            System.out.println("ready");
            for (String word = input.readLine(); word != null; word = input.readLine()) {
                System.out.println("did " + word + " " + carryOut(word));
            }
        }
    }
}
