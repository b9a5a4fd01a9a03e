#!/usr/bin/env python3
"""Fails on an #include that goes against the layers, or that closes a cycle.

A module is a C file with its header. In each folder, the modules and the folders beside them must
have no cycle among them. Run it from the root of the source.
"""
import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# Each may include only those before it.
LAYERS = [
    "runtime",
    "src/base", "src/model", "src/recording", "src/analysis", "src/advice", "src/runtimes",
    "src/source",
    "ui/format", "ui/print", "ui/options", "ui/screen", "ui/cli", "ui/exporter",
    "tests",
]
INCLUDE = re.compile(r'\s*#\s*include\s+"([^"]+)"')


class Include(NamedTuple):
    user: Path
    line: int
    used: Path

    def __str__(self) -> str:
        return f"{self.user}:{self.line}: includes {self.used}"


def find_includes() -> Iterator[Include]:
    for top in ("runtime", "src", "ui", "tests"):
        for path in sorted(Path(top).rglob("*.[ch]")):
            for number, line in enumerate(path.read_text().splitlines(), 1):
                match = INCLUDE.match(line)
                if match and Path(match[1]).is_file():
                    yield Include(path, number, Path(match[1]))


def layer_of(path: Path) -> int | None:
    return next((i for i, layer in enumerate(LAYERS) if path.is_relative_to(layer)), None)


def runtime_of(path: Path) -> str | None:
    """NAME, for a file under src/runtimes/NAME/."""
    return path.parts[2] if path.is_relative_to("src/runtimes") and len(path.parts) > 3 else None


def layer_fault(include: Include) -> str | None:
    user, used = layer_of(include.user), layer_of(include.used)
    if user is None or used is None:
        return f"but one of them is in no layer of {sys.argv[0]}"
    if used > user:
        return f"but {LAYERS[used]} is above {LAYERS[user]}"
    if LAYERS[user] in ("runtime", "tests"):
        return None
    own = runtime_of(include.user)
    if LAYERS[used] == "runtime" and include.used.parts[1] not in ("common", "include", own):
        return "but the monitor shares only runtime/common with the agents"
    if runtime_of(include.used) not in (None, own):
        return "but a runtime is known only by its descriptor"
    return None


def siblings(include: Include) -> tuple[str, str] | None:
    """The two modules or folders at which the paths part, or None within one module."""
    user, used = include.user.with_suffix(".[ch]").parts, include.used.with_suffix(".[ch]").parts
    for depth, (first, second) in enumerate(zip(user, used), 1):
        if first != second:
            return "/".join(user[:depth]), "/".join(used[:depth])
    return None


def cycle_faults(includes: list[Include]) -> Iterator[str]:
    graph: defaultdict[str, dict[str, Include]] = defaultdict(dict)
    for include in includes:
        # The tests' helpers assert through test.h, which also gathers them for the tests.
        if not include.user.is_relative_to("tests") and (pair := siblings(include)):
            graph[pair[0]].setdefault(pair[1], include)
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            steps = [graph[user][used] for user, used in zip(cycle, cycle[1:])]
            yield "a cycle: " + " -> ".join(cycle) + "".join(f"\n    {step}" for step in steps)
            del graph[cycle[0]][cycle[1]]


def main() -> int:
    includes = list(find_includes())
    faults = [f"{include}, {fault}" for include in includes if (fault := layer_fault(include))]
    faults += cycle_faults(includes)
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
