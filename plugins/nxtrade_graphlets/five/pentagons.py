"""The closed walks of five steps from each node.

Each walk v a x y b is taken at its highest node v, so no wedge through a hub is walked, and is
then handed to all its nodes. It can pass v once more, as x or y, and is then taken twice. So x and
y weigh 1 if they are v and 2 otherwise, which gives every walk a weight of 4 in all.
"""

import numpy as np

from nxtrade.kit import Array, add_atomically, in_chunks, jit
from nxtrade_graphlets.sides import Sides


def pentagon_steps(sides: Sides) -> Array:
    """For each node, a bound on the steps that `count_pentagons` takes."""
    downward = sides.back < np.arange(len(sides.back))
    walks = sides.sum_from(downward * sides.sum_around(sides.n_above)[sides.neighbour])
    return np.minimum(walks, len(sides.neighbour) // 2) + 3 * sides.downward_walks


def count_pentagons(sides: Sides, work: Array) -> Array:
    n = len(sides.above)
    pentagons = np.zeros(n, np.int64)

    def task(first: int, stop: int) -> None:
        scratch = np.empty(n + 1, np.uint32), np.zeros(n, np.uint32), np.zeros(n, np.int64)
        _count_pentagons(first, stop, sides, pentagons, *scratch)

    in_chunks(task, work, "Counting pentagons")
    return pentagons // 4


@jit
def _count_pentagons(
    first: int,
    stop: int,
    sides: Sides,
    pentagons: Array,
    ends: Array,
    two_steps: Array,
    three_steps: Array,
) -> None:
    """`two_steps` and `three_steps` have the weight of the walks from v to each of its `ends`."""
    start, above, neighbour, _, back, _ = sides
    for v in range(first, stop):
        ends[0], n_ends, two_steps[v] = v, np.uint32(1), above[v] - start[v]
        for va in range(start[v], above[v]):
            for ax in range(start[neighbour[va]], back[va]):
                x = ends[n_ends] = neighbour[ax]
                n_ends = np.uint32(n_ends + (two_steps[x] == 0))  # a branch would be mispredicted
                two_steps[x] += 2

        for end in range(n_ends):
            x, from_above = ends[end], 0
            for xy in range(above[x], start[x + 1]):
                y = neighbour[xy]
                from_above += two_steps[y]
                three_steps[y] += two_steps[x] * (two_steps[y] > 0)
            three_steps[x] += from_above

        # A walk's reverse has b in the place of a, and y in that of x: hence the factors of 2.
        for va in range(start[v], above[v]):
            through_a = three_steps[v]
            for ax in range(start[neighbour[va]], back[va]):
                through_a += 2 * three_steps[neighbour[ax]]
            add_atomically(pentagons, neighbour[va], 2 * through_a)
        through_v = 0
        for end in range(n_ends):
            x = ends[end]
            through_x = two_steps[x] * three_steps[x]
            if through_x:
                add_atomically(pentagons, x, 2 * through_x)
            through_v += through_x
            two_steps[x] = three_steps[x] = 0
        add_atomically(pentagons, v, through_v)
