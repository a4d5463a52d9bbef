#!/usr/bin/env python3
"""Times opgate beside its peers, and prints a Markdown table of ratios and peak memory.

Run it with a Python that has PyYAML, griffe, Sphinx and NumPy. It works on copies: no input is changed.
A row whose input or peer is not given is left out.
"""

import argparse
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
LINALG = "python/paddle/tensor/linalg.py"
EDITS = {
    "readme": ("README.md", "Paddle", "PaddlePaddle"),
    "body": (LINALG, "return _C_ops.cholesky(x, upper)", "out = _C_ops.cholesky(x, upper)\n        return out"),
    "signature": (LINALG, "def cholesky(x: Tensor, upper:", "def cholesky(x: Tensor, is_upper:"),
    "op": (
        "paddle/phi/ops/yaml/ops.yaml",
        "cholesky\n  args : (Tensor x, bool upper",
        "cholesky\n  args : (Tensor x, bool is_upper",
    ),
}
NUMPY_SUMMARY = """
import sys, numpy as np
a = np.load(sys.argv[1])
finite = a[np.isfinite(a)]
print(np.isnan(a).sum(), np.isneginf(a).sum(), np.isposinf(a).sum(), (finite < 0).sum(), (finite == 0).sum())
print((finite > 0).sum(), finite.min(), finite.max(), finite.mean(dtype=np.float64), finite.std(dtype=np.float64))
"""
BC_LINTER = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
import api.compatibility, api.git
api.compatibility.check_range(api.git.Repository(pathlib.Path.cwd()), base=sys.argv[2], head=sys.argv[3])
"""
REPLAYED = 500


@dataclass(frozen=True)
class Row:
    name: str
    ours: Command
    peer_name: str
    peer: Command
    cwd: Path
    fresh_folder: Path | None = None


@dataclass(frozen=True)
class Job:
    command: Command
    cwd: Path
    fresh_folder: Path | None = None
    """Removed before each run."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run(command: Command, cwd: Path) -> None:
    done = subprocess.run(command, check=False, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    # 1 is a verdict, and a crash must not be timed as a quick answer.
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")


def peak_megabytes(job: Job) -> float:
    with tempfile.NamedTemporaryFile("r") as report:
        run(["/usr/bin/time", "--format=%M", f"--output={report.name}", *job.command], job.cwd)
        return int(report.read().split()[-1]) / 1024


def seconds(job: Job) -> float:
    if job.fresh_folder:
        shutil.rmtree(job.fresh_folder, ignore_errors=True)
    start = time.perf_counter()
    run(job.command, job.cwd)
    return time.perf_counter() - start


def measure(jobs: Sequence[Job], budget: float) -> list[Cost]:
    """Medians over about `budget` seconds each, after a run that warms the caches and gives the memory.

    The jobs take turns, so that a slow spell of the machine falls on all of them.
    """
    memory = [peak_megabytes(job) for job in jobs]
    times: list[list[float]] = [[] for _ in jobs]
    while min(map(sum, times)) < budget:
        next_up = min(range(len(jobs)), key=lambda index: sum(times[index]))
        times[next_up].append(seconds(jobs[next_up]))
    return [Cost(statistics.median(own), peak) for own, peak in zip(times, memory, strict=True)]


def git(repository: Path, *args: str | Path) -> str:
    command: Command = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", *args]
    return subprocess.run(command, cwd=repository, check=True, capture_output=True, text=True).stdout.strip()


def copy_with_edits(paddle: Path, base: str, into: Path) -> None:
    """A clone with a branch `pr/NAME` off `base` for each edit. It ends on `pr/op`."""
    commit = git(paddle, "rev-parse", f"{base}^{{commit}}")
    git(into.parent, "clone", "--quiet", "--no-checkout", paddle, into)
    git(into, "update-ref", "refs/remotes/upstream/develop", commit)
    for name, (path, old, new) in EDITS.items():
        git(into, "checkout", "--quiet", "-B", f"pr/{name}", commit)
        text = (into / path).read_text(encoding="utf-8")
        if old not in text:
            sys.exit(f"{path} at {base} does not have the text that the benchmark edits: {old!r}")
        (into / path).write_text(text.replace(old, new, 1), encoding="utf-8")
        git(into, "commit", "--quiet", "--all", "--message", name)


def paddle_rows(args: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    repo, spec = scratch / "paddle", args.spec or scratch / "API.spec"
    copy_with_edits(args.paddle, args.base, repo)
    if not args.spec:
        with spec.open("w") as file:
            subprocess.run([args.opgate, "api", repo / "python/paddle", "--format", "spec"], stdout=file, check=True)

    def check(base: str, head: str) -> Command:
        return [args.opgate, "check", "--base", base, "--head", head]

    def griffe(base: str, head: str) -> Command:
        return [sys.executable, "-m", "griffe", "check", "paddle", "-s", "python", "-X", "-a", base, "-b", head]

    target = "upstream/develop"
    for name, what in (("readme", "README edited"), ("body", "a body edited")):
        yield Row(
            f"`check`, {what}", check(target, f"pr/{name}"), "`opgate --version`", [args.opgate, "--version"], repo
        )
    signature = check(target, "pr/signature")
    yield Row("`check`, a signature edited", signature, "griffe", griffe(target, "pr/signature"), repo)
    if args.bc_linter:
        linter = [sys.executable, "-c", BC_LINTER, args.bc_linter, target, "pr/signature"]
        yield Row("`check`, a signature edited", signature, "PyTorch's BC linter", linter, repo)
    if args.releases:
        old, new = args.releases
        yield Row(f"`check`, {old} to {new}", check(old, new), "griffe", griffe(old, new), repo)
    if args.scripts:
        name, arguments = "`check_api_yaml_same.py`", [spec, spec, "develop", repo]
        script = [sys.executable, args.scripts / "check_api_yaml_same.py", *arguments]
        yield Row("`check`, a signature edited", signature, name, script, repo)
        yield Row("`check-api-yaml`, an op edited", [args.opgate, "check-api-yaml", *arguments], name, script, repo)
        if args.history:
            replay = [args.opgate, "replay", "--repo", args.history, "HEAD"]
            yield Row("`replay`, the op history", replay, f"one run of {name}", script, repo)
    line = [args.opgate, "run", shlex.join(map(str, signature[1:]))]
    yield Row("`run`, a signature edited", line, "`check`", signature, repo)
    if args.container:
        *engine, image = shlex.split(args.container)
        start = [*engine, f"--volume={repo}:/repo", "--workdir=/repo", image]
        yield Row(
            "The container, a signature edited",
            [*start, *signature[1:]],
            "its `--version`",
            [*start, "--version"],
            repo,
        )
    pages = scratch / "pages"
    docs = [args.opgate, "docs", "--package", "python/paddle", "--output", pages / "ours"]
    apidoc: Command = [sys.executable, "-m", "sphinx.ext.apidoc", "-q", "-f", "-o", pages / "peer", "python/paddle"]
    yield Row("`docs`, pages in place", docs, "`sphinx-apidoc`", apidoc, repo)
    yield Row("`docs`, first run", docs, "`sphinx-apidoc`", apidoc, repo, fresh_folder=pages)


def other_rows(args: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    if args.commits:
        clone, last = args.commits
        commits = [args.opgate, "replay", f"{last}~{REPLAYED}..{last}"]
        log = ["git", "log", "--patch", "--first-parent", f"{last}~{REPLAYED}..{last}"]
        yield Row(f"`replay`, {REPLAYED} commits", commits, "`git log -p`", log, Path(clone))
    if args.acl and args.scripts:
        acl = scratch / "acl"
        for part in ("arm_compute", "docs"):
            shutil.copytree(args.acl / part, acl / part)
        (acl / "scripts").mkdir()
        script = [sys.executable, shutil.copy(args.scripts / "update_supported_ops.py", acl / "scripts")]
        yield Row("`op-table`", [args.opgate, "op-table", "--root", acl], "`update_supported_ops.py`", script, acl)
    make = "import numpy as np; np.save('big.npy', np.random.default_rng(1).standard_normal(50_000_000, np.float32))"
    run([sys.executable, "-c", make], scratch)
    numpy = [sys.executable, "-c", NUMPY_SUMMARY, "big.npy"]
    yield Row("`tensor -s`, 200 MB", [args.opgate, "tensor", "big.npy", "-s"], "NumPy", numpy, scratch)


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgate", type=path, help="a release binary")
    parser.add_argument("paddle", type=path, help="a Paddle checkout")
    parser.add_argument("--base", default="HEAD", help="the revision to make the small edits on")
    parser.add_argument("--releases", nargs=2, metavar="TAG", help="two tags to compare")
    parser.add_argument("--spec", type=path, help="an API.spec of the base [default: from `opgate api`]")
    parser.add_argument("--scripts", type=path, help="a folder with check_api_yaml_same.py and update_supported_ops.py")
    parser.add_argument("--history", type=path, help="a repository to replay")
    parser.add_argument("--bc-linter", type=path, help="tools/stronghold/src of pytorch/test-infra")
    parser.add_argument("--commits", nargs=2, metavar=("CLONE", "LAST"), help="a history to replay beside `git log`")
    parser.add_argument("--acl", type=path, help="a checkout of Arm Compute Library")
    parser.add_argument("--container", metavar="COMMAND", help="how to start the image: 'docker run --rm IMAGE'")
    parser.add_argument("--only", default="", help="only the rows whose line has this text")
    parser.add_argument("--seconds", type=float, default=5, help="how long to repeat each command")
    args = parser.parse_args()

    print("| Job | opgate | Memory | Peer | Its time | Its memory | Ratio |\n|---|--:|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        # As installed: the file that the linker wrote is cached in smaller pages, and starts more slowly.
        args.opgate = Path(shutil.copy(args.opgate, name))
        for rows in (paddle_rows, other_rows):
            for row in rows(args, Path(name)):
                if args.only in f"{row.name} {row.peer_name}":
                    jobs = [Job(command, row.cwd, row.fresh_folder) for command in (row.ours, row.peer)]
                    ours, peer = measure(jobs, args.seconds)
                    cells = [f"{cost.seconds * 1000:,.1f} ms | {cost.megabytes:.0f} MB" for cost in (ours, peer)]
                    ratio = peer.seconds / ours.seconds
                    print(f"| {row.name} | {cells[0]} | {row.peer_name} | {cells[1]} | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    main()
