"""Reading, parsing and using a file at the same time, with only a few batches in memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import ParamSpec, TypeVar

import polars as pl

Given = ParamSpec("Given")
Item = TypeVar("Item")
Made = TypeVar("Made")
_BATCH_ROWS = 40_000
_WORKERS = min(os.cpu_count() or 1, 6)


def one_ahead(generate: Callable[Given, Generator[Item]]) -> Callable[Given, Generator[Item]]:
    """Lets another thread make a generator's next item while the caller works on this one."""

    def ahead(*args: Given.args, **kwargs: Given.kwargs) -> Generator[Item]:
        with closing(generate(*args, **kwargs)) as items, ThreadPoolExecutor(1) as pool:
            pending = pool.submit(next, items, None)
            while (item := pending.result()) is not None:
                pending = pool.submit(next, items, None)
                yield item

    return ahead


def in_large_batches(frames: Iterable[pl.DataFrame]) -> Generator[pl.DataFrame]:
    """Joins frames that have the same columns, since each step on a batch has a fixed cost."""
    held: list[pl.DataFrame] = []
    for frame in frames:
        if held and frame.schema != held[0].schema:
            yield pl.concat(held)
            held = []
        held.append(frame)
        if sum(map(len, held)) >= _BATCH_ROWS:
            yield pl.concat(held)
            held = []
    if held:
        yield pl.concat(held)


def in_parallel(work: Callable[[Item], Made], items: Iterable[Item]) -> Generator[Made]:
    """Like `map`, on several cores. `work` must change nothing that it shares."""
    pending: deque[Future[Made]] = deque()
    with ThreadPoolExecutor(_WORKERS) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > _WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
