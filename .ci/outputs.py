"""Open what opgate writes with other people's readers. `.ci/outputs` installs them and runs this."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jsonschema
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from junitparser import JUnitXml

OPGATE = sys.argv[1]
SARIF_SCHEMA = Path(sys.argv[2])
AWKWARD = '<b>&amp; ]]> "é" @all #1 %0A'
POLICY = """
rules:
  - { name: "no <casts>", when: { added: "CAST.*" }, forbid: true }
  - { name: large, when: { files: ">=1" } }
  - { name: titled, when: { title: WIP }, require: { count: 1 } }
"""
LIBRARY = """
__all__ = ["Box", "box", "add_", "index", "search", "io", "LIMIT"]
from . import io
LIMIT = 1
class Box:
    def open(self): "Opens it."
def box(): "Makes one."
def add_(): "In place."
def index(): "Finds it."
def search(): "Finds them."
"""
HEADER = "enum cudaError { cudaSuccess = 0, /** Très bad. */ cudaErrorBad = 700 };"


def run(folder: Path, *command: str, status: int = 0) -> str:
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(folder)}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == status, done
    return done.stdout


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def reports(folder: Path) -> None:
    write(folder, {".opgate.yml": POLICY, "lib/__init__.py": "def f(x=1): ...\ndef gone(): ...\n"})
    run(folder, "git", "init", "-q", "-b", "main")
    run(folder, "git", "add", "-A")
    run(folder, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "base")
    read_reports(folder, status=0)

    changed = f"def f(x='''{AWKWARD}'''): ...\ndef new(): ...\n"
    write(folder, {"lib/__init__.py": changed, f"{AWKWARD}.cc": f"CAST {AWKWARD} \x1b[31m\x07\n"})
    run(folder, "git", "add", "-A")
    results, failures = read_reports(folder, status=1)
    (cast,) = (result for result in results if result["ruleId"] == "policy/no <casts>")
    assert AWKWARD in cast["message"]["text"], cast
    assert unquote(cast["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]) == f"{AWKWARD}.cc"
    assert {"api-removed", "api-default-changed", "api-added"} <= {result["ruleId"] for result in results}
    assert AWKWARD in failures["no <casts>"] and AWKWARD in failures["lib.f"], failures


def read_reports(folder: Path, status: int) -> tuple[Any, dict[str, str]]:
    """SARIF's results, and the text of each JUnit failure."""
    sarif = json.loads(run(folder, OPGATE, "check", "--base", "main", "--format", "sarif", status=status))
    jsonschema.validate(sarif, json.loads(SARIF_SCHEMA.read_text(encoding="utf-8")))
    junit = JUnitXml.fromstring(run(folder, OPGATE, "check", "--base", "main", "--format", "junit", status=status))
    cases = [case for suite in junit for case in suite]
    failures = {case.name: case.result[0].text or "" for case in cases if case.is_failure}
    assert (junit.tests, junit.failures) == (len(cases), len(failures)) and bool(failures) == bool(status)
    return sarif["runs"][0]["results"], failures


def decode(path: Path, root_field: int) -> list[tuple[int, list[tuple[int, str]]]]:
    """Both of Paddle's schemas have this shape, and differ in the number of the root's field."""
    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="table.proto", syntax="proto2")
    entry, group, root = (file.message_type.add(name=name) for name in ("Entry", "Group", "Root"))
    entry.field.add(name="code", number=1, label=field.LABEL_REQUIRED, type=field.TYPE_INT32)
    entry.field.add(name="message", number=2, label=field.LABEL_REQUIRED, type=field.TYPE_STRING)
    group.field.add(name="key", number=1, label=field.LABEL_REQUIRED, type=field.TYPE_INT32)
    group.field.add(name="entries", number=2, label=field.LABEL_REPEATED, type_name=".Entry")
    root.field.add(name="groups", number=root_field, label=field.LABEL_REPEATED, type_name=".Group")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    table: Any = message_factory.GetMessageClass(pool.FindMessageTypeByName("Root")).FromString(path.read_bytes())
    assert table.IsInitialized() and table.SerializeToString() == path.read_bytes()
    return [(group.key, [(entry.code, entry.message) for entry in group.entries]) for group in table.groups]


def error_tables(folder: Path) -> None:
    write(folder, {"cuda.h": HEADER, "nccl.h": "enum r { ncclSuccess /**< Done. */ };"})
    run(folder, OPGATE, "error-table", "-v", "90,-1", "-u", "cuda.h,cuda.h")
    codes = [(0, ""), (700, "Très bad.")]
    assert decode(folder / "cudaErrorMessage.pb", 2) == [(90, codes), (-1, codes)]
    run(folder, OPGATE, "error-table", "--schema", "external", "-u", "nccl.h,cuda.h")
    assert decode(folder / "externalErrorMsg.pb", 1) == [
        (0, [(0, "'cudaSuccess'."), (700, "'cudaErrorBad'. Très bad.")]),
        (5, [(0, "'ncclSuccess'. Done.")]),
    ]


def pages(folder: Path) -> None:
    package = {
        "lib/__init__.py": LIBRARY,
        "lib/io.py": "def 读(): ...\ndef self(): ...\n",
        "lib/a_/b.py": "def c(): ...",
    }
    write(
        folder,
        package | {"lib/a_/__init__.py": "def b_c(): ...", "docs/conf.py": "extensions = ['sphinx.ext.autodoc']"},
    )
    run(folder, OPGATE, "docs", "--package", "lib", "--output", "docs")
    run(folder, sys.executable, "-m", "sphinx", "-W", "-q", "docs", "site")
    assert "Opens it." in (folder / "site/Box-2.html").read_text(encoding="utf-8")
    write(folder, {"one/conf.py": "extensions = ['sphinx.ext.autodoc']"})
    run(folder, OPGATE, "docs", "--package", "lib", "--module_name", "", "--output", "one/index.rst")
    run(folder, sys.executable, "-m", "sphinx", "-W", "-q", "one", "site-one")


def main() -> None:
    for check in (reports, error_tables, pages):
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))
        print(f"{check.__name__}: ok")


if __name__ == "__main__":
    main()
