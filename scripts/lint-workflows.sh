#!/bin/sh
# Runs actionlint and zizmor on our workflows, the examples and those that `opgate init` writes, and checks
# the scripts with shellcheck. All three must be on PATH.
# Usage: scripts/lint-workflows.sh [OPGATE_BINARY]
set -eu
opgate=$(realpath "${1-target/debug/opgate}")
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

init_in() {
  project=$scratch/$1
  shift
  mkdir -p "$project/pkg"
  echo 'def f(): ...' >"$project/pkg/__init__.py"
  git -C "$project" init -q -b main
  git -C "$project" add -A
  git -C "$project" -c user.name=lint -c user.email=lint@example.invalid commit -q -m start
  (cd "$project" && "$opgate" init "$@" >/dev/null)
}
init_in forks --workflows forks
init_in private --workflows private

# zizmor knows a workflow by its folder.
mkdir -p "$scratch/examples/.github/workflows"
cp examples/extra-step.yml examples/workflows/*.yml "$scratch/examples/.github/workflows"

set -- .github/workflows/*.yml "$scratch"/*/.github/workflows/*.yml
# shellcheck disable=SC2016 # these are Markdown's backticks
sed -n '/^on:/,/^```$/{/^```$/q;p;}' README.md >"$scratch/readme.yml"
actionlint "$@" "$scratch/readme.yml"
zizmor --offline --quiet --strict-collection action.yml "$@"
if grep -nE 'zizmor: ignore\[[^]]*\] *$' "$@"; then
  echo "error: each ignore needs its reason" >&2
  exit 1
fi
shellcheck scripts/*.sh examples/pre-push fuzz/run
echo "$# workflows and action.yml pass"
