"""What the benchmarks share. Progress goes to standard error, and tables to standard output."""

import sys
import time
from collections.abc import Callable, Sequence


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    print(f"### {title}\n", *lines, "", sep="\n", flush=True)


def seconds(call: Callable[[], object]) -> float:
    """The least CPU time of as many runs as fit in two seconds, and at least one."""
    times: list[float] = []
    while sum(times) < 2 and len(times) < 50:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)
