"""Plays the scene on its command line, says "ready", and answers each line with its figures."""
import gc
import json
import queue
import sys
import threading
import time

waited = {}
rounds = 0


def spawn(target, count=1):
    for _ in range(count):
        threading.Thread(target=target, daemon=True).start()


def forever(step):
    def loop():
        while True:
            step()
    return loop


class Ledger:
    def __init__(self, lock):
        self.lock = lock

    def balance(self):
        me = threading.get_ident()
        began = time.monotonic_ns()
        with self.lock:
            waited[me] = waited.get(me, 0) + time.monotonic_ns() - began
        time.sleep(0.001)

    def réconcilier(self):
        with self.lock:
            try:
                time.sleep(0.05)
            finally:
                pass
        time.sleep(0.002)


def idle():
    spawn(queue.Queue().get)
    spawn(queue.SimpleQueue().get)
    spawn(threading.Event().wait)
    spawn(threading.Semaphore(0).acquire)


def contend(lock):
    ledger = Ledger(lock)
    idle()
    spawn(forever(ledger.réconcilier))
    spawn(forever(ledger.balance), 3)


def deadlock():
    first, second, both = threading.Lock(), threading.RLock(), threading.Barrier(2)

    def deposit():
        with first:
            both.wait()
            with second:
                pass

    def withdraw():
        with second:
            both.wait()
            with first:
                pass

    spawn(deposit)
    spawn(withdraw)


def pool():
    permits = threading.Semaphore(1)

    def query():
        with permits:
            time.sleep(0.02)
        time.sleep(0.001)

    idle()
    spawn(forever(query), 5)


def crunch():
    global rounds
    rounds += 1
    total = 0
    for number in range(100000):
        total += number * number


def hog():
    spawn(forever(crunch))
    spawn(forever(lambda: time.sleep(0.0005)), 3)


def collect():
    for _ in range(100000):
        cycle = []
        cycle.append(cycle)
    gc.collect(1)
    gc.collect()
    gc.disable()


def build_graph():
    return [[[] for _ in range(10)] for _ in range(30000)]


def grow():
    exec(sys.argv[2])
    for _ in range(3):
        build_graph()
    print("collections", sum(stats["collections"] for stats in gc.get_stats()))


SCENES = {
    "rest": lambda: (idle(), threading.Event().wait()),
    "lock": lambda: contend(threading.Lock()),
    "rlock": lambda: contend(threading.RLock()),
    "deadlock": deadlock,
    "pool": pool,
    "hog": hog,
    "alone": lambda: spawn(forever(crunch)),
    "busy": lambda: spawn(forever(crunch), 4),
    "collect": collect,
    "explicit": lambda: spawn(forever(gc.collect)),
    "graphs": lambda: spawn(forever(build_graph)),
    "grow": grow,
}
SCENES[sys.argv[1]]()
print("ready", flush=True)
for _ in sys.stdin:
    print("figures", json.dumps({"stats": gc.get_stats(), "waited_ns": sum(waited.values()),
                                 "rounds": rounds, "cpu_s": time.process_time(),
                                 "version": "%d.%d.%d" % sys.version_info[:3]}), flush=True)
