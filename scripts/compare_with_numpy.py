"""Checks `opgate tensor` against NumPy on seeded random arrays and slices.

For each one, the slice saved with -w, the figures of -s, the count of -r and the printed
elements must be NumPy's. So must every figure of a comparison with an edited copy.
"""

from __future__ import annotations

import argparse
import math
import random
import re
import subprocess
import sys
import tempfile
import warnings
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TYPES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "g", "c8", "c16", "G"]


def random_array(rng: random.Random, code: str) -> Array:
    shape = [rng.choice([0, 1, 2, 3, 3, 5, 5, 8, 8, 13]) for _ in range(rng.randint(0, 4))]
    if shape and rng.random() < 0.2:
        shape[rng.randrange(len(shape))] = rng.randint(100, 3000)
    dtype = np.dtype(code)
    source = np.random.default_rng(rng.getrandbits(32))
    values: Array
    if dtype.kind == "b":
        values = source.random(shape) < 0.5
    elif dtype.kind in "iu":
        limits = np.iinfo(dtype)
        low, high = rng.choice([(limits.min, limits.max), (max(limits.min, -3), 3)])
        values = source.integers(low, high, shape, dtype, endpoint=True)
    else:
        values = source.normal(rng.choice([0, 0, 1000]), rng.choice([1e-3, 1, 100]), shape)
        if dtype.kind == "c":
            values = values + 1j * source.normal(0, 1, shape)
        for special in rng.sample([0.0, 0.1, math.nan, math.inf, -math.inf], rng.randint(0, 4)):
            values = np.where(source.random(shape) < 0.05, special, values)
    return np.array(values, dtype.newbyteorder(rng.choice(["<", ">"])), order=rng.choice(["C", "F"]))


def random_slice(rng: random.Random, shape: tuple[int, ...]) -> tuple[Any, ...]:
    def subscript(length: int) -> int | slice:
        if length and rng.random() < 0.25:
            return rng.randrange(-length, length)
        start, stop = (rng.choice([None, None, rng.randint(-length - 2, length + 2)]) for _ in range(2))
        return slice(start, stop, rng.choice([None, None, 1, 2, 3, -1, -2, 7]))

    parts: list[Any] = [subscript(length) for length in shape]
    start = rng.randint(0, len(parts))
    if rng.random() < 0.3:
        parts[start : rng.randint(start, len(parts))] = [...]
    elif rng.random() < 0.3:
        del parts[start:]
    if rng.random() < 0.1:
        parts.insert(rng.randint(0, len(parts)), None)
    return tuple(parts)


def spell(parts: tuple[Any, ...]) -> str:
    def one(part: Any) -> str:
        if isinstance(part, slice):
            return ":".join("" if at is None else str(at) for at in (part.start, part.stop, part.step))
        return "..." if part is ... else str(part)

    return f"[{', '.join(map(one, parts))}]" if parts else ""


def summary(array: Array) -> dict[str, Any]:
    if array.dtype.kind == "b":
        return {"False": (~array).sum(), "True": array.sum(), "total": array.size}
    finite = array[np.isfinite(array)]
    infinite = array[np.isinf(array) & ~np.isnan(array)]
    figures = {
        "nan": np.isnan(array).sum(),
        "-inf": (infinite < 0).sum(),
        "negative": (finite < 0).sum(),
        "zero": (finite == 0).sum(),
        "positive": (finite > 0).sum(),
        "+inf": (infinite > 0).sum(),
        "total": array.size,
    }
    if finite.size:
        wide = finite.astype(complex if array.dtype.kind == "c" else float)
        figures |= {"min": finite.min(), "max": finite.max(), "mean": wide.mean(), "std": wide.std()}
    return figures


def element(text: str, dtype: np.dtype[Any]) -> Any:
    if dtype.kind == "b":
        return text == "True"
    return dtype.type({"c": complex, "f": float}.get(dtype.kind, int)(text))


def check_summary(text: str, array: Array) -> None:
    rows = [line.split() for line in text.splitlines()]
    printed = {name: value for at in range(0, len(rows), 2) for name, value in zip(rows[at], rows[at + 1])}
    for name, wanted in summary(array).items():
        found = printed.pop(name, "0")
        if name in ("min", "max"):
            assert element(found, array.dtype) == wanted, (name, found, wanted)
        elif name in ("mean", "std"):
            scale = float(np.abs(array[np.isfinite(array)].astype(complex)).max())
            assert abs(complex(found) - wanted) <= 1e-11 * abs(wanted) + 1e-14 * scale, (name, found, wanted)
        else:
            assert int(found) == wanted, (name, found, wanted)
    assert not printed, printed


def store(rng: random.Random, folder: Path, stem: str, array: Array) -> str:
    """Saves the array in some form, and returns what opgate calls it."""
    form = rng.choice(["plain", "plain", "stored", "deflated"])
    if form == "plain":
        np.save(folder / f"{stem}.npy", array)
        return f"{stem}.npy"
    save = np.savez if form == "stored" else np.savez_compressed
    save(folder / f"{stem}.npz", other=np.arange(3), x=array)
    return f"{stem}.npz:x"


def check_slice(opgate: str, folder: Path, seed: int) -> None:
    rng = random.Random(seed)
    array = random_array(rng, TYPES[seed % len(TYPES)])
    parts = random_slice(rng, array.shape)
    wanted = np.asarray(array[parts], array.dtype)
    name = store(rng, folder, "a", array)

    command = [opgate, "tensor", name + spell(parts), "-s", "-r", "[[-0.1, 0.1], [2, inf]]", "-w", "out.npy"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, (command, done.stderr)
    saved = np.load(folder / "out.npy")
    assert (saved.dtype, saved.shape) == (wanted.dtype, wanted.shape), command
    assert np.array_equal(saved, wanted, equal_nan=True), command

    facts, figures, grid = done.stdout.split("\n\n", 2)
    marked = (((wanted >= -0.1) & (wanted <= 0.1)) | (wanted >= 2)) & ~np.isnan(wanted)
    assert f": {marked.sum()} of {wanted.size} (" in facts, (command, facts)
    if wanted.size:
        check_summary(figures, wanted)
    if wanted.size > 2000:
        ends = [range(length) if length <= 6 else [0, 1, 2, -3, -2, -1] for length in wanted.shape]
        wanted, marked = wanted[np.ix_(*ends)], marked[np.ix_(*ends)]
    cells = [cell for cell in re.findall(r"[^\s,\[\]]+", grid) if cell != "..."]
    shown = np.array([element(cell.rstrip("*"), wanted.dtype) for cell in cells], wanted.dtype)
    assert np.array_equal(shown, wanted.ravel(), equal_nan=True), (command, grid)
    assert [cell.endswith("*") for cell in cells] == marked.ravel().tolist(), (command, grid)


def edited(rng: random.Random, old: Array) -> Array:
    """A copy with some values changed, often in another memory order or byte order, at times of another type."""
    code = rng.choice(TYPES) if rng.random() < 0.25 else old.dtype.str[1:]
    new = old.astype(np.dtype(code).newbyteorder(rng.choice(["<", ">"])), order=rng.choice(["C", "F"]))
    for _ in range(rng.choice([0, 1, 3, 40]) if new.size else 0):
        index = tuple(rng.randrange(length) for length in new.shape)
        value = new[index]
        if new.dtype.kind == "b":
            new[index] = not value
        elif new.dtype.kind in "iu":
            new[index] = rng.choice([value ^ 1, value ^ 5, ~value, 0])
        else:
            new[index] = rng.choice([value * 1.001, value + 1e-3, value + 1, -value, -0.0, math.nan, math.inf])
    return new


def distances(old: Array, new: Array) -> Array:
    """abs(new - old). NumPy would round large integers to doubles first, so those are done as fractions."""
    found: Array = np.abs(new.astype(complex) - old.astype(complex)).astype(object)
    for at in np.flatnonzero(np.isfinite(old) & np.isfinite(new)):
        before, after = (side[at].item() for side in (old, new))
        if isinstance(before, int) and isinstance(after, int):
            found[at] = abs(after - before)
        elif any(isinstance(value, int) and abs(value) > 2**53 for value in (before, after)):
            exact = [Fraction(value if isinstance(value, int) else float(value.real)) for value in (before, after)]
            found[at] = math.hypot(exact[1] - exact[0], complex(after).imag - complex(before).imag)
    return found


def check_size(text: str, wanted: float) -> None:
    if isinstance(wanted, int):
        assert int(text) == wanted, (text, wanted)
    else:
        assert math.isclose(float(text), wanted, rel_tol=1e-5), (text, wanted)


def check_differences(text: str, old: Array, new: Array, atol: float, rtol: float) -> int:
    """Returns how many values differ."""
    shape, old, new = old.shape, old.ravel(), new.ravel()
    finite, absolute, scale = np.isfinite(old) & np.isfinite(new), distances(old, new), np.abs(old.astype(complex))
    close = np.isclose(new.astype(complex), old.astype(complex), rtol, atol, equal_nan=True)
    if not any(side.dtype.kind in "iu" and side.dtype.itemsize == 8 for side in (old, new)):
        differs = ~close
    else:
        differs = np.where(finite, absolute > atol + rtol * scale, ~close)
    places = np.flatnonzero(differs)
    assert f"differ: {places.size} of {old.size} values" in text
    unmeasured = [at for at in places if not finite[at]]
    assert (f", {len(unmeasured)} from or to NaN" in text) == bool(unmeasured)
    if places.size and shape:
        region = ", ".join(f"{axis.min()}:{axis.max() + 1}" for axis in np.unravel_index(places, shape))
        assert f"region: [{region}]" in text, region

    def position(index: str) -> int:
        return int(np.ravel_multi_index(tuple(map(int, index.split(", "))), shape)) if shape else 0

    measured = [int(at) for at in places if finite[at]]
    relative = {at: float(absolute[at]) / scale[at] for at in measured if scale[at]}
    for name, sizes in [("absolute", {at: absolute[at] for at in measured}), ("relative", relative)]:
        found = re.search(rf"largest {name} difference: (\S+) at \[(.*?)\]", text)
        assert bool(found) == bool(sizes), name
        if found:
            check_size(found[1], max(sizes.values()))
            assert math.isclose(sizes[position(found[2])], max(sizes.values()), rel_tol=1e-14), name

    worst = (unmeasured + sorted(measured, key=lambda at: -absolute[at]))[:10]
    rows = re.findall(r"^ +\[(.*)\] +(\S+) +(\S+) +(\S+) +(\S+)$", text, re.MULTILINE)
    assert len(rows) == len(worst)
    for wanted, (index, before, after, size, ratio) in zip(worst, rows):
        at = position(index)
        # The last bit of a complex number's magnitude depends on the library, and can reorder near ties.
        is_complex = "c" in (old.dtype.kind, new.dtype.kind)
        assert at == wanted or (is_complex and math.isclose(absolute[at], absolute[wanted], rel_tol=1e-14)), index
        assert np.array_equal(element(before, old.dtype), old[at], equal_nan=True), index
        assert np.array_equal(element(after, new.dtype), new[at], equal_nan=True), index
        assert (size == "-", ratio == "-") == (not finite[at], at not in relative), index
        if finite[at]:
            check_size(size, absolute[at])
        if at in relative:
            check_size(ratio, relative[at])
    return places.size


def check_comparison(opgate: str, folder: Path, seed: int) -> None:
    rng = random.Random(seed)
    old = random_array(rng, TYPES[seed % len(TYPES)])
    new = edited(rng, old)
    parts = random_slice(rng, old.shape) if rng.random() < 0.5 else ()
    atol, rtol = rng.choice([(0, 0), (0, 0), (0.01, 0), (0, 0.01), (1, 1e-3)])
    names = [store(rng, folder, "old", old), store(rng, folder, "new", new)]
    names[rng.randrange(2)] += spell(parts)
    command = [opgate, "tensor", *names, "--atol", str(atol), "--rtol", str(rtol)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert not done.stderr, (command, done.stderr)
    try:
        # Long doubles are compared as doubles.
        sides = [np.asarray(side[parts]) for side in (old, new)]
        sides = [side.astype({"g": float, "G": complex}.get(side.dtype.char, side.dtype)) for side in sides]
        count = check_differences(done.stdout, sides[0], sides[1], atol, rtol)
        if count or old.dtype.name != new.dtype.name:
            assert done.returncode == 1
        else:
            # NumPy leaves a long double's padding as it finds it.
            assert done.returncode == 0 or (old.dtype.char in "gG" and "long doubles differ" in done.stdout)
    except AssertionError:
        print(command, done.stdout, sep="\n", file=sys.stderr)
        raise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgate", type=Path, help="the binary")
    parser.add_argument("--cases", type=int, default=1000)
    args = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(args.cases):
            try:
                check_slice(str(args.opgate.resolve()), Path(folder), seed)
                check_comparison(str(args.opgate.resolve()), Path(folder), seed)
            except AssertionError:
                print(f"seed {seed} disagrees with NumPy", file=sys.stderr)
                raise
    print(f"{args.cases} slices and as many comparisons agree with NumPy {np.__version__}")


if __name__ == "__main__":
    main()
