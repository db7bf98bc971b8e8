"""The one hidden Markov model decoder: any graph of states, with a beam."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.compile import kernel

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]

SILENT = -1
"""The emission of a state that joins arcs and takes no time."""


class Graph(NamedTuple):
    """Paths run from the first state to the last, both `SILENT`."""

    emission: Ints
    """For each state, its column in the table of log likelihoods."""
    first_arc: Ints
    """The arcs that leave state `s` are `first_arc[s]` up to `first_arc[s + 1]`."""
    target: Ints
    weight: Floats
    """Log probability of each arc."""


def make_graph(emissions: Sequence[int], arcs: Sequence[tuple[int, int, float]]) -> Graph:
    """`arcs` are (from, to, log probability). No loop of silent states may gain probability."""
    table = np.array(arcs, np.float64).reshape(-1, 3)
    source, target, weight = table[np.argsort(table[:, 0], kind="stable")].T
    first_arc = np.searchsorted(source, np.arange(len(emissions) + 1)).astype(np.int32)
    return Graph(
        np.array(emissions, np.int32), first_arc, target.astype(np.int32), weight.astype(np.float32)
    )


def loop_graph(count: int, penalty: float, shortest: int = 1) -> Graph:
    """Any sequence of `count` emissions, each lasting at least `shortest` frames."""
    arcs = [(0, count * shortest + 1, 0.0)]
    for first in range(1, count * shortest + 1, shortest):
        last = first + shortest - 1
        arcs += [(0, first, -penalty), (last, last, 0.0), (last, 0, 0.0)]
        arcs += [(state, state + 1, 0.0) for state in range(first, last)]
    return make_graph([SILENT, *np.repeat(range(count), shortest), SILENT], arcs)


def crossings(scores: Floats, labels: NDArray[np.integer]) -> Floats:
    """For each frame that starts a label, by what part of a frame that edge should move.

    The edge lies where the two labels' scores cross, between the frames on either side.
    """
    after = np.flatnonzero(np.diff(labels)) + 1
    old, new = labels[after - 1], labels[after]
    lead_before = np.maximum(1e-3, scores[after - 1, old] - scores[after - 1, new])
    lead_after = np.maximum(1e-3, scores[after, new] - scores[after, old])
    shifts = np.zeros(len(labels), np.float32)
    shifts[after] = np.clip(lead_before / (lead_before + lead_after) - 0.5, -0.45, 0.45)
    return shifts


def viterbi(
    graph: Graph, scores: Floats, *, beam: float = np.inf, band: Ints | None = None
) -> tuple[Ints, float]:
    """The best path's state at each frame, and its log probability.

    `scores` has shape (frames, emissions). Paths that fall `beam` behind the best are dropped,
    so time and memory follow the live states and not the size of the graph. Where no path
    reaches the end, the states are empty and the log probability is minus infinity. `band` gives
    for each frame the first and last state that a path may be in.
    """
    return _viterbi(
        *graph, scores, float(beam), np.empty((0, 2), np.int32) if band is None else band
    )


@kernel
def _pruned(history: Ints, used: int, nodes: Ints, room: int) -> tuple[Ints, int]:
    """Keeps only what leads to `nodes`, which are renumbered in place, and leaves `room`."""
    number = np.zeros(used, np.int32)
    number[0] = 1
    for node in nodes:
        number[node] = 1
    for node in range(used - 1, 0, -1):
        number[history[node, 2]] |= number[node]
    kept = np.empty((max(len(history), 4 * (number.sum() + room)), 3), np.int32)
    count = 0
    for node in range(used):
        if number[node]:
            number[node] = count
            kept[count, 0], kept[count, 1] = history[node, 0], history[node, 1]
            kept[count, 2] = number[history[node, 2]]
            count += 1
    for index in range(len(nodes)):
        nodes[index] = number[nodes[index]]
    return kept, count


@kernel
def _viterbi(
    emission: Ints,
    first_arc: Ints,
    target: Ints,
    weight: Floats,
    scores: Floats,
    beam: float,
    band: Ints,
) -> tuple[Ints, float]:
    frames, states = len(scores), len(emission)
    # History is a tree of (state, frame of entry, parent), which grows only on a change of state.
    history = np.empty((8 * states + 2**14, 3), np.int32)
    history[0], used = (0, 0, 0), 1
    live, live_score = np.zeros(states, np.int32), np.zeros(states)
    live_node, live_count = np.zeros(states, np.int32), 1
    best, came_from = np.full(states, -np.inf), np.zeros(states, np.int32)
    reached, pending = np.empty(states, np.int32), np.empty(states, np.int32)
    waiting = np.zeros(states, np.bool_)
    top = -np.inf
    for frame in range(frames + 1):
        floor = top - beam if frame < frames else -np.inf
        reached_count = pending_count = position = 0
        if used + states > len(history):
            history, used = _pruned(history, used, live_node[:live_count], states)
        while position < live_count or pending_count:
            if position < live_count:
                state, score, node = live[position], live_score[position], live_node[position]
                position += 1
            else:
                pending_count -= 1
                state = pending[pending_count]
                score, node, waiting[state] = best[state], came_from[state], False
            for arc in range(first_arc[state], first_arc[state + 1]):
                to = target[arc]
                if score + weight[arc] > max(best[to], floor):
                    if best[to] == -np.inf:
                        reached[reached_count] = to
                        reached_count += 1
                    best[to], came_from[to] = score + weight[arc], node
                    if emission[to] == SILENT and not waiting[to]:
                        pending[pending_count], waiting[to] = to, True
                        pending_count += 1
        if frame == frames:
            break
        top = -np.inf
        lowest, highest = (band[frame, 0], band[frame, 1]) if len(band) else (0, states)
        for state in reached[:reached_count]:
            if emission[state] == SILENT or not lowest <= state <= highest:
                best[state] = -np.inf
            else:
                best[state] += scores[frame, emission[state]]
            top = max(top, best[state])
        live_count = 0
        for state in reached[:reached_count]:
            if best[state] > -np.inf and best[state] >= top - beam:
                node = came_from[state]
                if history[node, 0] != state:
                    history[used, 0], history[used, 1], history[used, 2] = state, frame, node
                    node = used
                    used += 1
                live[live_count], live_score[live_count] = state, best[state]
                live_node[live_count] = node
                live_count += 1
            best[state] = -np.inf
    if best[-1] == -np.inf:
        return np.empty(0, np.int32), -np.inf
    path, node, end = np.empty(frames, np.int32), came_from[-1], frames
    while node > 0:
        path[history[node, 1] : end] = history[node, 0]
        end, node = history[node, 1], history[node, 2]
    return path, best[-1]
