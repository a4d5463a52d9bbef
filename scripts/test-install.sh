#!/bin/sh
# Installs opgate from the output of `cargo package` and from a local git URL, and has each binary find a
# breaking change outside the checkout. Arguments, such as --debug, go to `cargo install`.
set -eu
cd "$(dirname "$0")/.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# One folder for both builds, so that the dependencies are compiled once at most.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$checkout/target}"

cargo package --locked --no-verify --quiet
version=$(cargo pkgid | sed 's/.*[#@]//')
tar -xzf "$CARGO_TARGET_DIR/package/opgate-$version.crate" -C "$scratch"

cd "$scratch"
cargo install --locked --quiet --root from-package --path "opgate-$version" "$@"
rm -r "opgate-$version"
cargo install --locked --quiet --root from-git --git "file://$checkout" --rev "$(git -C "$checkout" rev-parse HEAD)" "$@"

mkdir -p project/pkg
cd project
echo 'def blur(x, axis=0): ...' >pkg/__init__.py
git init -q -b main
git add -A
git -c user.name=test -c user.email=test@example.invalid commit -q -m start
echo 'def blur(x, dim=0): ...' >pkg/__init__.py

for root in from-package from-git; do
  status=0
  "../$root/bin/opgate" check --base main >../report || status=$?
  if [ "$status" != 1 ] || ! grep -q api-param-renamed ../report; then
    cat ../report
    echo "error: the binary $root exited with $status, and should have found the renamed parameter" >&2
    exit 1
  fi
  echo "$root: finds the renamed parameter"
done
