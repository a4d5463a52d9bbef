"""Checks `opgate tensor` against NumPy on seeded random arrays and slices.

For each one, the slice saved with -w, the figures of -s, the count of -r and the printed
elements must be NumPy's.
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


def check(opgate: str, folder: Path, seed: int) -> None:
    rng = random.Random(seed)
    array = random_array(rng, TYPES[seed % len(TYPES)])
    parts = random_slice(rng, array.shape)
    wanted = np.asarray(array[parts], array.dtype)
    name = rng.choice(["a.npy", "a.npy", "stored.npz:x", "deflated.npz:x"])
    if name == "a.npy":
        np.save(folder / name, array)
    else:
        save = np.savez if name.startswith("stored") else np.savez_compressed
        save(folder / name.removesuffix(":x"), other=np.arange(3), x=array)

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgate", type=Path, help="the binary")
    parser.add_argument("--cases", type=int, default=1000)
    args = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(args.cases):
            try:
                check(str(args.opgate.resolve()), Path(folder), seed)
            except AssertionError:
                print(f"seed {seed} disagrees with NumPy", file=sys.stderr)
                raise
    print(f"{args.cases} slices agree with NumPy {np.__version__}")


if __name__ == "__main__":
    main()
