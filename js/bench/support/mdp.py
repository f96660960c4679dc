"""Times QuantEcon's DiscreteDP, in its sparse state-action form. Each line of standard input is a process, and gets a line in reply."""

import json
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse, stats


def listed(rewards: list, rows: list, discount: float) -> DiscreteDP:
    """Takes both by state and action. A row has a probability by next state."""
    size, actions = len(rewards), len(rewards[0])
    flat = [row for by_action in rows for row in by_action]
    entries = ([p for row in flat for p in row.values()], [int(to) for row in flat for to in row], np.cumsum([0] + [len(row) for row in flat]))
    moves = sparse.csr_matrix(entries, shape=(len(flat), size))
    return DiscreteDP(np.ravel(rewards), moves, discount, np.repeat(np.arange(size), actions), np.tile(np.arange(actions), size))


def inventory(mean: float, cut: int, most: int, setup: float, short: float, discount: float) -> DiscreteDP:
    """A state is the stock plus cut, and an action the level that the order brings it to."""
    demand, amounts, levels = stats.poisson.pmf(np.arange(cut + 1), mean), np.arange(cut + 1), np.arange(most + 1)
    demand[-1] += stats.poisson.sf(cut, mean)
    left = levels[:, None] - amounts
    charge = np.where(left > 0, left, -short * left) @ demand
    after = sparse.csr_matrix((np.tile(demand, most + 1), (left + cut).ravel(), np.arange(most + 2) * (cut + 1)))
    states, actions = np.nonzero(levels >= np.arange(-cut, most + 1)[:, None])
    return DiscreteDP(-charge[actions] - setup * (actions > states - cut), after[actions], discount, states, actions)


def median_milliseconds(task: Callable[[], object]) -> float:
    seconds: list[float] = []
    while sum(seconds) < 1:
        start = time.perf_counter()
        task()
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds)


for line in sys.stdin:
    request = json.loads(line)
    build = {"listed": listed, "inventory": inventory}[request["kind"]]
    process = build(**request["arguments"])
    solving = {}
    for method in request["methods"]:
        def solve(method: str = method) -> float:
            return process.solve(method=method, epsilon=request["accuracy"], max_iter=10**6).v[request["start"]]

        value = solve()
        solving[method] = median_milliseconds(solve)
    building = median_milliseconds(lambda: build(**request["arguments"])) if request["kind"] == "inventory" else None
    print(json.dumps({"value": value, "milliseconds": min(solving.values()), "building": building}), flush=True)
