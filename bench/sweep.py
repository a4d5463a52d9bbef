#!/usr/bin/env python3
"""Counts the requests of `opgate review` among many open pull requests, on the stand-in GitHub with its quota.

Each pull request repeats one of the newest commits of a real repository, on that commit's own parent.
"""

import argparse
import json
import subprocess
import tempfile
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from review import git, stand_in

MAX_SWEEPS = 20


@dataclass
class Forge:
    opgate: str
    env: dict[str, str]
    folder: Path

    def control(self, **orders: object) -> Any:
        request = urllib.request.Request(f"{self.env['GITHUB_SERVER_URL']}/control", json.dumps(orders).encode())
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def run(self, name: str, event: str, payload: object) -> str:
        """Prints what one run spent, and gives what it said."""
        path = self.folder / "event.json"
        path.write_text(json.dumps(payload))
        env = self.env | {"GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": str(path)}
        before, start = self.control(), time.perf_counter()
        command = [self.opgate, "review", "--exit-zero"]
        done = subprocess.run(command, env=env, cwd=self.folder, capture_output=True, text=True, check=False)
        took, after = time.perf_counter() - start, self.control()
        spent = "".join(f"{after[key] - before[key]:8}" for key in ("rest", "graphql", "git", "writes", "refused"))
        print(f"{name:34}{spent}{after['states'].count('none'):11}{took:8.1f} s{done.returncode:5}", flush=True)
        return done.stdout

    def sweep(self, name: str) -> str:
        self.control(hours=1)
        return self.run(name, "schedule", {})

    def pushed(self, name: str, head: str) -> None:
        self.run(name, "workflow_run", {"workflow_run": {"head_sha": head}})


def commit(served: Path, tree_of: str, parent: str, message: str) -> str:
    person = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    return git(served, *person, "commit-tree", f"{tree_of}^{{tree}}", "-p", parent, "-m", message)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgate", type=Path)
    parser.add_argument("stand_in", help="the binary of the github_stand_in example")
    parser.add_argument("repository", type=Path, help="a clone, which is only read")
    parser.add_argument("target", help="its target branch")
    parser.add_argument("--pulls", type=int, default=1000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        served, empty = Path(folder, "served.git"), Path(folder, "empty")
        empty.mkdir()
        git(empty, "clone", "--bare", "--shared", str(args.repository.resolve()), str(served))
        history = git(served, "rev-list", "--first-parent", f"-{args.pulls}", args.target).split()
        args.head, *heads = [commit(served, one, f"{one}^", "Again") for one in reversed(history)]
        with stand_in(args, served, 0) as env:
            forge = Forge(str(args.opgate.resolve()), env, empty)
            forge.control(open=heads)
            print(f"{'':34}    REST GraphQL     git  writes refused  no status      time exit")
            for hour in range(1, MAX_SWEEPS + 1):
                said = forge.sweep(f"sweep {hour}")
                head = commit(served, args.target, args.target, f"New in hour {hour}")
                forge.control(open=[head])
                forge.pushed("  a new pull request", head)
                if "Left to the next sweep" not in said:
                    break
            forge.sweep("sweep, nothing changed")
            git(served, "update-ref", f"refs/heads/{args.target}", commit(served, args.target, args.target, "Merged"))
            forge.sweep("sweep, the target has moved")
            head = commit(served, args.target, args.target, "Pushed")
            forge.control(push=[1, head])
            forge.pushed("a clean push", head)


if __name__ == "__main__":
    main()
