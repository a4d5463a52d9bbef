#!/bin/sh
# Builds the Dockerfile, then runs the image as GitHub's runner would against a stand-in for GitHub on
# loopback. The checks are in tests/it/container.rs. Linux only.
#
#   ENGINE         the command, with any flags of its own [default: docker if it answers, else podman]
#   BUILD_FLAGS    more flags for `ENGINE build`, such as --build-arg RUNTIME_IMAGE=...
#   RUN_FLAGS      more flags for `ENGINE run`
#   IMAGE          the tag to build [default: localhost/opgate-test]
set -eu
cd "$(dirname "$0")/.."

if [ -z "${ENGINE-}" ]; then
  if docker info >/dev/null 2>&1; then ENGINE=docker; else ENGINE=podman; fi
fi
IMAGE=${IMAGE-localhost/opgate-test}
BASE_IMAGE=$IMAGE-base
export ENGINE IMAGE BASE_IMAGE

# shellcheck disable=SC2086 # these are lists of words
{
  $ENGINE build ${BUILD_FLAGS-} --target base --tag "$BASE_IMAGE" .
  $ENGINE build ${BUILD_FLAGS-} --tag "$IMAGE" .
}
cargo test --locked --test it container:: -- --ignored
