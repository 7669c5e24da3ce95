# A tag such as v0.1.0 builds the binaries, and leaves a draft release to publish by hand.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95" # the `rust-version` of Cargo.toml

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # Each is built where it can also be run. The oldest Ubuntu gives the widest range of glibc.
        include:
          - {os: ubuntu-22.04, target: x86_64-unknown-linux-gnu}
          - {os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu}
          - {os: macos-15, target: aarch64-apple-darwin}
          - {os: macos-15-intel, target: x86_64-apple-darwin}
          - {os: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/mikromcp${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: cargo build --locked --release --target "$TARGET"
      - name: Check the version, and run the main job
        run: |
          test "$("$BINARY" --version)" = "mikromcp ${GITHUB_REF_NAME#v}"
          .ci/smoke "$BINARY"
      - name: Pack
        run: |
          name=mikromcp-$GITHUB_REF_NAME-$TARGET
          mkdir "$name"
          cp -R "$BINARY" README.md LICENSE-MIT LICENSE-APACHE docs examples "$name"
          .ci/notices --target "$TARGET" > "$name/THIRD-PARTY-NOTICES"
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz SHA256SUMS
