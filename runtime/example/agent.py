#!/usr/bin/env python3
"""A whole agent, after gctop-protocol(7), for Python's own cycle collector.

Try it:  gctop -- python3 agent.py
"""
import gc
import json
import os
import platform
import socket
import struct
import threading
import time

START_NS = time.monotonic_ns()
HELLO = {"gctop": 1, "runtime": "python", "version": platform.python_version(),
         "pid": os.getpid(), "name": "agent.py",
         "columns": [{"table": "heaps", "key": "python.objects", "label": "OBJECTS",
                      "help": "Objects that the collector tracks in this generation"}]}


def snapshot() -> dict[str, object]:
    counts = [generation["collections"] for generation in gc.get_stats()]
    return {"uptime_ns": time.monotonic_ns() - START_NS, "gc": {"count": sum(counts)},
            "heaps": [{"id": str(i), "name": f"generation {i}", "gc_count": count,
                       "python.objects": len(gc.get_objects(i))} for i, count in enumerate(counts)]}


def answer(monitor: socket.socket) -> None:
    uid = struct.unpack("iII", monitor.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1]
    with monitor, monitor.makefile("rw") as lines:
        if uid in (0, os.geteuid()):
            print(json.dumps(HELLO), file=lines, flush=True)
            for _poll in lines:
                print(json.dumps(snapshot()), file=lines, flush=True)


folder = os.environ.get("GCTOP_DIR") or f"/tmp/gctop-{os.geteuid()}"
os.makedirs(folder, mode=0o700, exist_ok=True)
with socket.socket(socket.AF_UNIX) as listener:
    listener.bind(os.path.abspath(f"{folder}/{os.getpid()}.sock"))
    listener.listen()
    while True:
        threading.Thread(target=answer, args=[listener.accept()[0]], daemon=True).start()
