"""Empirical mode decomposition, compiled.

The thresholds are absolute, so the series must be standardised. Everything is in one file because
numba's disk cache does not notice a change to a function that is called from another.
"""

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from forecast_cli.core.compiled import compiled, summing
from forecast_cli.core.snapshot import Array
from forecast_cli.decomposition.lanes import COUNTS, LANES, PLACES, rises_and_ties, write_cubic, write_places

Rows = NDArray[np.intp]
Link = tuple[float, float]
"""(a, b): the slope at a knot is a - b * the slope at its neighbour toward the middle."""

MOST_SIFTS = 999
MIRRORED = 4  # extrema at each end: two maxima and two minima
PER_ROW, CHORD, SLOPE, RATIO = range(4)  # a spline's work: 1 / width and chord of a piece; a knot's link

# Without the GIL, plain Python threads can share the work. numba's own pools are either unsafe to enter
# from two threads or unsafe to fork. In the inner loops, `uintp` spares the test for a negative index.


@compiled
def find_extrema(values: Array, rows: Rows) -> int:
    """Write the rows of the extrema, in which maxima and minima alternate, and count them."""
    found, flat = 0, values[1] == values[0]
    rising = values[1] > values[0]
    rest = 1 + (len(values) - 2) // LANES * LANES
    for row in range(1, rest, LANES):  # No branch: on noise, it would be mispredicted at every turn.
        rises, ties = rises_and_ties(values, row)
        turns = (rises ^ (rises << 1 | rising)) & 255
        write_places(rows, found, PLACES, turns, row)
        found += COUNTS[uintp(turns)]
        rising = rises > 127
        flat |= ties != 0
    for row in range(rest, len(values) - 1):
        here, after = values[uintp(row)], values[uintp(row + 1)]
        rows[uintp(found)] = row
        found += (after > here) != rising
        rising = after > here
        flat |= after == here
    if not flat:
        return found

    found, direction, start = 0, 0.0, 0
    for row in range(len(values) - 1):
        step = np.sign(values[row + 1] - values[row])
        if step != 0:
            if step == -direction:
                rows[found] = round((start + row) / 2)  # A plateau counts at its middle.
                found += 1
            direction, start = step, row + 1
    return found


@compiled
def mirror(values: Array, rows: Rows, found: int, right: bool) -> tuple[int, int, int]:
    """Return how to extend one end: the axis, and the range of extrema, counted from that end, to reflect.

    Extremum -1 is the end sample itself.
    """
    end, base, inward = (len(values) - 1, found - 1, -1) if right else (0, 0, 1)
    nearest, second = rows[base], rows[base + inward]
    if (values[end] - values[second]) * (values[nearest] - values[second]) <= 0:
        return end, -1, min(found, MIRRORED - 1)
    stop = min(found, MIRRORED + 1)
    shorter_reach = 2 * nearest - rows[base + inward * (stop - 2)]
    if (shorter_reach - end) * inward > 0:
        return end, 0, min(found, MIRRORED)
    return nearest, 1, stop


@compiled
def place_knots(values: Array, rows: Rows, found: int, parity: int, at: Rows, height: Array) -> int:
    """Write the knots of the envelope through every second extremum from `parity`, and count them."""
    knots = 0
    axis, first, stop = mirror(values, rows, found, False)
    for extremum in range(stop - 1, first - 1, -1):
        if extremum & 1 == parity:
            row = rows[extremum] if extremum >= 0 else 0
            at[knots], height[knots] = 2 * axis - row, values[row]
            knots += 1
    for extremum in range(parity, found, 2):
        row = rows[uintp(extremum)]
        at[uintp(knots)], height[uintp(knots)] = row, values[uintp(row)]
        knots += 1
    axis, first, stop = mirror(values, rows, found, True)
    for extremum in range(found - 1 - first, found - 1 - stop, -1):
        if extremum & 1 == parity:
            row = rows[extremum] if extremum < found else len(values) - 1
            at[knots], height[knots] = 2 * axis - row, values[row]
            knots += 1
    return knots


@compiled
def spline_end(work: Array, knots: int, outer: int, inner: int) -> Link:
    """Return the not-a-knot condition: the last two pieces are one cubic, or with three knots end straight."""
    if knots == 3:
        return 1.5 * work[CHORD, outer], 0.5
    ratio = work[PER_ROW, inner] / work[PER_ROW, outer]
    chords = (3 * ratio + 2) * work[CHORD, outer] + ratio * ratio * work[CHORD, inner]
    return chords / (1 + ratio), 1 + ratio


@compiled
def eliminate(work: Array, link: Link, knot: int, behind: int, ahead: int) -> Link:
    """Return a link carried across a knot, where the curvatures of the pieces behind and ahead must agree."""
    back, forth = work[PER_ROW, uintp(behind)], work[PER_ROW, uintp(ahead)]
    wanted = 3 * (back * work[CHORD, uintp(behind)] + forth * work[CHORD, uintp(ahead)])
    pivot = 1 / (2 * (back + forth) - back * link[1])
    link = (wanted - back * link[0]) * pivot, forth * pivot
    work[SLOPE, uintp(knot)], work[RATIO, uintp(knot)] = link
    return link


@compiled
def spline_slopes(at: Rows, height: Array, knots: int, work: Array) -> None:
    """Write a cubic spline's slope at each knot to `work`.

    The elimination runs from both ends to the middle and back: the processor overlaps the two chains.
    """
    last, middle = knots - 1, (knots - 1) // 2
    for k in range(last):
        per_row = 1 / float(at[k + 1] - at[k])
        work[PER_ROW, k], work[CHORD, k] = per_row, (height[k + 1] - height[k]) * per_row
    left, right = spline_end(work, knots, 0, 1), spline_end(work, knots, last - 1, last - 2)
    work[SLOPE, 0], work[RATIO, 0] = left
    work[SLOPE, last], work[RATIO, last] = right
    for k in range(1, middle + 1):
        left = eliminate(work, left, k, k - 1, k)
        if last - k > middle:
            right = eliminate(work, right, last - k, last - k, last - k - 1)

    leftward = (left[0] - left[1] * right[0]) / (1 - left[1] * right[1])
    rightward = work[SLOPE, middle] = leftward
    for step in range(1, last - middle + 1):
        knot = uintp(middle + step)
        rightward = work[SLOPE, knot] = work[SLOPE, knot] - work[RATIO, knot] * rightward
        if step <= middle:
            knot = uintp(middle - step)
            leftward = work[SLOPE, knot] = work[SLOPE, knot] - work[RATIO, knot] * leftward


@compiled
def draw_spline(at: Rows, height: Array, knots: int, work: Array, size: int, curve: Array) -> None:
    """Write the spline at rows 0 to `size`. `curve` has eight spare places after them."""
    for k in range(knots - 1):
        start, stop = max(at[k], 0), min(at[k + 1] + 1, size)
        if start >= stop:
            continue
        per_row, chord, slope, level = work[PER_ROW, k], work[CHORD, k], work[SLOPE, k], height[k]
        bend = slope + work[SLOPE, k + 1] - 2 * chord
        cubic, square = bend * per_row * per_row, (chord - slope - bend) * per_row
        x = float(start - at[k])
        # Even past the piece, which the next one overwrites: most pieces of a fast mode then take one pass.
        while start < stop:
            write_cubic(curve, start, x, (cubic, square, slope, level))
            start += LANES
            x += LANES


@summing
def has_settled(mode: Array, before: Array, extrema: int) -> bool | np.bool_:
    """Return whether zero crossings match the extrema, and the last sift changed little."""
    crossings = int(mode[0] == 0)
    for row in range(len(mode) - 1):
        here, after = mode[row], mode[row + 1]
        crossings += (here * after < 0) | ((after == 0) & (here != 0))
    if abs(extrema - crossings) > 1:
        return False
    change = energy = 0.0
    for row in range(len(mode)):
        change += (mode[row] - before[row]) ** 2
        energy += before[row] ** 2
    return change < 0.2 * energy or np.sum((1 - before / mode) ** 2) < 0.2 or change < 0.001 * np.ptp(before)


@summing
def is_negligible(values: Array) -> bool | np.bool_:
    """Return whether what is left is too small, or too flat, to hold another mode."""
    total, far = 0.0, False
    for row in range(len(values)):
        total += abs(values[row])
        far |= abs(values[row] - values[0]) >= 0.001
    return total < 0.005 or (not far and np.ptp(values) < 0.001)


@compiled
def add_modes(series: Array, totals: Array) -> int:
    """Add the intrinsic mode functions of each row of `series` to the rows of `totals`, fastest first.

    Returns the most that any row had.
    """
    size, most = series.shape[1], 0
    if size < 5:
        return 0
    room = size + max(2 * MIRRORED, LANES)
    rows, at = np.empty(size, np.intp), np.empty(room, np.intp)
    height, work = np.empty(room), np.empty((4, room))
    one, other = np.empty(room), np.empty(room)
    rest, mode, before = np.empty(size), np.empty(size), np.empty(size)

    for trial in range(len(series)):
        for row in range(size):
            rest[row] = series[trial, row]
        for index in range(len(totals)):
            for row in range(size):
                mode[row] = rest[row]
            found = find_extrema(mode, rows)
            sifts = 0
            settled: bool | np.bool_ = False
            while found > 2 and not settled:
                sign = 1.0 if mode[rows[0]] > mode[rows[1]] else -1.0
                astride_zero = True
                for parity in range(2):
                    knots = place_knots(mode, rows, found, parity, at, height)
                    spline_slopes(at, height, knots, work)
                    draw_spline(at, height, knots, work, size, other if parity else one)
                    for k in range(knots):
                        astride_zero &= sign * height[k] >= 0
                    sign = -sign
                for row in range(size):
                    before[row] = mode[row]
                    mode[row] -= 0.5 * (one[row] + other[row])
                found = find_extrema(mode, rows)
                sifts += 1
                settled = sifts == MOST_SIFTS or (astride_zero and has_settled(mode, before, found))
            if not settled:  # A trend, which belongs to the residue.
                break
            for row in range(size):
                totals[index, row] += mode[row]
                rest[row] -= mode[row]
            most = max(most, index + 1)
            if is_negligible(rest):
                break
    return most
