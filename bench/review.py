#!/usr/bin/env python3
"""Times `opgate review` against the stand-in GitHub: with a slow API, and fetching among many pull refs."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RUNS = 5
LATENCY_MS = 100
PULL_REFS = 50_000


def git(repository: Path, *args: str, stdin: str = "") -> str:
    command = ["git", "-C", str(repository), *args]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout.strip()


@contextmanager
def stand_in(args: argparse.Namespace, served: Path, latency_ms: int) -> Iterator[dict[str, str]]:
    """A fresh forge with one open pull request, as the variables that lead to it."""
    command = [args.stand_in, str(served), args.target, args.head, str(latency_ms)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield dict(server.stdout.readline().strip().split("=", 1) for _ in range(5))
        finally:
            server.terminate()


def review(args: argparse.Namespace, env: dict[str, str], workspace: Path, expected: int) -> float:
    start = time.perf_counter()
    command = [args.opgate, "review", "--pr", "1", "--repo", str(workspace)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if done.returncode != expected:
        raise SystemExit(f"opgate exited with {done.returncode}, not {expected}:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def approve(env: dict[str, str]) -> None:
    url = f"{env['GITHUB_API_URL']}/repos/{env['GITHUB_REPOSITORY']}/pulls/1/reviews"
    body = json.dumps({"event": "APPROVE"}).encode()
    request = urllib.request.Request(url, body, {"Authorization": "Bearer as-ada"})
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


def add_pull_refs(served: Path, target: str, marks: Path) -> None:
    """Each on a commit of its own, and packed, as on a forge."""
    tip = git(served, "rev-parse", target)
    commit = "commit refs/pull/0/head\nmark :{0}\ncommitter p <p@example.invalid> {0} +0000\ndata 0\nfrom {1}\n"
    script = "".join(commit.format(number, tip) for number in range(2, PULL_REFS + 2))
    git(served, "fast-import", "--quiet", f"--export-marks={marks}", stdin=script)
    packed = served / "packed-refs"
    lines = [line for line in packed.read_text().splitlines() if not line.startswith("#")]
    for number, commit_id in map(str.split, marks.read_text().splitlines()):
        lines.append(f"{commit_id} refs/pull/{number[1:]}/head")
    packed.write_text("\n".join(lines) + "\n")
    git(served, "pack-refs", "--all")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgate")
    parser.add_argument("stand_in", help="the binary of the github_stand_in example")
    parser.add_argument("repository", type=Path, help="a clone, which is only read")
    parser.add_argument("target", help="its target branch")
    parser.add_argument("head", help="a branch that needs one approval")
    args = parser.parse_args()
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        served, empty = Path(folder, "served.git"), Path(folder, "empty")
        empty.mkdir()
        git(empty, "clone", "--bare", str(args.repository.resolve()), str(served))
        for _ in range(RUNS):
            with stand_in(args, served, LATENCY_MS) as env:
                for name, expected in [("first run", 1), ("re-run", 1), ("run that turns green", 0)]:
                    if expected == 0:
                        approve(env)
                    took = review(args, env, args.repository, expected)
                    times.setdefault(f"{name}, commits present, {LATENCY_MS} ms a request", []).append(took)
        for refs in (1, PULL_REFS):
            if refs > 1:
                add_pull_refs(served, args.target, Path(folder, "marks"))
            for _ in range(RUNS):
                with stand_in(args, served, 0) as env:
                    took = review(args, env, empty, 1)
                    times.setdefault(f"first run, all fetched, pull refs: {refs:,}", []).append(took)
    for name, taken in times.items():
        print(f"{statistics.median(taken):6.2f} s  {name}")


if __name__ == "__main__":
    main()
