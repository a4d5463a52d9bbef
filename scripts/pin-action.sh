#!/bin/sh
# Makes an action.yml run a published image instead of building the Dockerfile.
# Usage: scripts/pin-action.sh REGISTRY/NAME@sha256:DIGEST [ACTION_FILE]
set -eu

fail() {
  echo "error: $1" >&2
  exit 2
}

image=${1-}
action=${2-action.yml}

# A tag can be moved, so only a digest will do. The first test is there because grep goes by lines.
case $image in *[!a-z0-9./:@_-]*) fail "an image's name has only small letters, digits and ./:@_-" ;; esac
echo "$image" | grep -Eqx '[^@]+/[^@]+@sha256:[0-9a-f]{64}' || fail "expected REGISTRY/NAME@sha256:DIGEST"
[ "$(grep -c '^  image: ' "$action")" = 1 ] || fail "$action must have exactly one image: line"

sed "s|^  image: .*|  image: docker://$image|" "$action" >"$action.new"
mv "$action.new" "$action"
