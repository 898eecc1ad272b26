"""Newton's method for a convex function whose Hessian is too large to store."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nxtrade.errors import ConvergenceError
from nxtrade.kit import Array

TOLERANCE = 1e-8
USUAL_AIM = 2e-10  # below the tolerance, so that sums taken in another order still meet it
_MOST_STEPS = 200
_DAMP = 1e-2
_FLAT = 1e-15
_MOST_REMEMBERED = 10_000_000

# Where no rule finds the forced pairs beforehand, each step brings them e times closer to their
# limits. Such a fit aims closer, and then counts probabilities below NEGLIGIBLE / n as 0.
NEGLIGIBLE = 2e-9


def close_aim(n_nodes: int) -> float:
    """About as small an error as rounding allows."""
    return min(1e-12 * max(1, n_nodes / 300), USUAL_AIM)


class Derivatives(NamedTuple):
    """The negative log-likelihood around one point."""

    gradient: Array
    error: float  # the largest miss of a constraint
    diagonal: Array  # of the Hessian
    curvature: Callable[[Array], Array]  # the Hessian times a vector
    noise: float = 0.0  # the length of the preconditioned gradient that is only rounding error


def minimize(
    derivatives_at: Callable[[Array], Derivatives],
    start: Array,
    aim: float = USUAL_AIM,
    logs: slice = slice(None),
) -> tuple[Array, float]:
    """The parameters that meet the constraints, and the error left. Raises if there are none.

    `logs` are the parameters that are logarithms. Outside its domain, the gradient is NaN.
    """
    point, here = start, derivatives_at(start)
    best, error, stalls = point, here.error, 0
    step, is_linear = np.zeros(len(point)), False
    for count in range(_MOST_STEPS):
        if error <= aim or (error <= TOLERANCE and stalls >= 5):  # rounding allows no better
            break
        # Without damping, rounding noise would send the flat directions far away.
        damping = np.zeros(len(point))
        damping[logs] = _DAMP * min(here.error, 1e-3)
        # Only as exact as the next step can use. A slow fit is near the boundary, and needs more.
        enough = aim * (0.1 if count < 12 else 1e-4)
        if is_linear:  # on the way to the boundary, each step is nearly the same as the last
            rest = here.gradient + here.curvature(step) + damping * step
            step = step + newton_step(here._replace(gradient=rest), 0.01, damping)
        if not (is_linear and here.gradient @ step < 0):
            step = newton_step(here, max(min(0.1, here.error), enough / here.error), damping)
        # Far from the solution, a nearly flat direction can ask for an absurd step.
        step /= max(1, _largest(step[logs]) / (2 + _largest(point[logs]) / 2))
        for _ in range(40):
            ahead = derivatives_at(point + step)
            if ahead.gradient @ step <= -here.gradient @ step / 2:
                break  # not far past the lowest point of the line
            step /= 2
        else:
            break
        is_linear = here.error < 0.01 and 0.3 < ahead.error / here.error < 0.45  # about 1 / e
        point, here, stalls = point + step, ahead, stalls + 1
        if here.error < error:
            best, error, stalls = point, here.error, 0
    if not error <= TOLERANCE:
        raise ConvergenceError(
            f"The fit did not converge: a constraint is still missed by {error:.3g}."
        )
    return best, error


def _largest(values: Array) -> float:
    return np.abs(values).max(initial=0)


def newton_step(here: Derivatives, shrink: float, damping: Array | float = 0.0) -> Array:
    """Conjugate gradients, until the residual has shrunk by the given factor.

    scipy's `cg` measures the residual without the preconditioner, which ignores small nodes.
    """
    scale = (here.diagonal + damping) ** -0.5
    step, residual = np.zeros(len(scale)), -scale * here.gradient
    direction, size = residual, residual @ residual
    goal = max(float(size) * shrink**2, here.noise**2)
    # Near the boundary, rounding would bring old residuals back for ever. They are taken out.
    past = np.empty((min(len(step), _MOST_REMEMBERED // len(step)), len(step)))
    for count in range(len(past) if size else 0):
        past[count] = residual / np.sqrt(size)
        bent = scale * (here.curvature(scale * direction) + damping * scale * direction)
        if (bend := direction @ bent) <= _FLAT * (direction @ direction):
            break  # a flat direction, such as raising all sources and lowering all targets
        step += size / bend * direction
        residual = residual - size / bend * bent
        residual -= past[: count + 1] @ residual @ past[: count + 1]
        previous, size = size, residual @ residual
        if size <= goal:
            break
        direction = residual + size / previous * direction
    return scale * (step if step.any() else direction)
