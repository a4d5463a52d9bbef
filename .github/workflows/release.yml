# Releases the version in Cargo.toml from the default branch. See docs/releasing.md.
name: release

on:
  workflow_dispatch:

permissions: {}

concurrency:
  group: release

defaults:
  run:
    shell: bash

jobs:
  plan:
    name: plan
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read # to check the code out
    outputs:
      version: ${{ steps.names.outputs.version }}
      image: ${{ steps.names.outputs.image }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
          fetch-depth: 0
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Name the version and the image
        id: names
        run: |
          version=$(cargo pkgid | sed 's/.*[#@]//')
          if git rev-parse --quiet --verify "refs/tags/v$version"; then
            echo "::error::v$version is released already: raise the version in Cargo.toml"
            exit 1
          fi
          echo "version=$version" >> "$GITHUB_OUTPUT"
          echo "image=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_OUTPUT"
      - run: cargo test --locked

  linux:
    name: linux ${{ matrix.arch }}
    needs: plan
    strategy:
      matrix:
        include:
          - { arch: x86_64, runner: ubuntu-24.04 }
          - { arch: aarch64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    permissions:
      contents: read # to check the code out
      packages: write # to push the image
    env:
      ARCH: ${{ matrix.arch }}
      IMAGE: ${{ needs.plan.outputs.image }}:${{ needs.plan.outputs.version }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build and test the image
        run: scripts/test-container.sh
        env:
          BUILD_FLAGS: --label org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
      - name: Take the binary out of it
        run: |
          docker cp "$(docker create "$IMAGE"):/usr/local/bin/opgate" opgate
          tar -czf "opgate-$ARCH-linux.tar.gz" opgate LICENSE
      - name: Push it
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker push "$IMAGE"
        env:
          TOKEN: ${{ github.token }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: linux-${{ matrix.arch }}
          path: opgate-*.tar.gz
          if-no-files-found: error

  macos:
    name: macos
    needs: plan
    runs-on: macos-15
    timeout-minutes: 60
    permissions:
      contents: read # to check the code out
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build the binary
        run: |
          cargo build --release --locked
          cp target/release/opgate .
          ./opgate --version
          tar -czf opgate-aarch64-macos.tar.gz opgate LICENSE
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: macos
          path: opgate-*.tar.gz
          if-no-files-found: error

  publish:
    name: publish
    needs: [plan, linux, macos]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # to push the tags and make the release
      packages: write # to push the multi-architecture image
    env:
      IMAGE: ${{ needs.plan.outputs.image }}
      VERSION: ${{ needs.plan.outputs.version }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Join the images, and name the result in action.yml
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker buildx imagetools create --tag "$IMAGE:$VERSION" "$IMAGE:$VERSION-x86_64" "$IMAGE:$VERSION-aarch64"
          digest=$(docker buildx imagetools inspect "$IMAGE:$VERSION" --format '{{json .Manifest}}' | jq -r .digest)
          scripts/pin-action.sh "$IMAGE@$digest"
          # As users will: with no login. A new package is private until its settings say otherwise.
          docker logout ghcr.io
          docker run --rm "$IMAGE@$digest" --version
        env:
          TOKEN: ${{ github.token }}
      - name: Tag a commit that differs from the branch only in action.yml
        run: |
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "Release $VERSION" action.yml
          gh auth setup-git
          tags=("HEAD:refs/tags/v$VERSION")
          flags=()
          # A pre-release such as 1.0.0-rc.1 does not move the major version's tag.
          if [[ $VERSION == *-* ]]; then flags+=(--prerelease); else tags+=("+HEAD:refs/tags/v${VERSION%%.*}"); fi
          git push --atomic origin "${tags[@]}"
          (cd dist && sha256sum -- *.tar.gz > SHA256SUMS)
          gh release create "v$VERSION" dist/* --verify-tag --generate-notes "${flags[@]}"
        env:
          GH_TOKEN: ${{ github.token }}
