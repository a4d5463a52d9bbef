#!/bin/sh
# Commits examples/demo/base to a throwaway repository, lays examples/demo/head over it, and checks that change:
# first with no approval, then with one. OPGATE names a binary to use in place of building one.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
repo=$(mktemp -d)
trap 'rm -rf "$repo"' EXIT

check() {
  if [ -n "${OPGATE-}" ]; then
    "$OPGATE" check --repo "$repo" "$@"
  else
    cargo run --quiet --locked --manifest-path "$here/../Cargo.toml" -- check --repo "$repo" "$@"
  fi
}

cp -R "$here/demo/base/." "$repo"
git -C "$repo" init --quiet --initial-branch main
git -C "$repo" add --all
git -C "$repo" -c user.name=demo -c user.email=demo@example.invalid -c commit.gpgsign=false commit --quiet --message base
cp -R "$here/demo/head/." "$repo"

echo '$ opgate check'
# Exit status 1 is the verdict. Anything else is a failure of the demo.
check || [ $? = 1 ]
echo
echo '$ opgate check --approved-by api-owner | head -n 1'
check --approved-by api-owner | head -n 1
