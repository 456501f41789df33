name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the toolchain
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Install a C compiler for musl
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - name: Test
        run: cargo test --locked --target "$TARGET"
      - name: Build
        run: cargo build --locked --release --target "$TARGET"
      - name: Pack
        run: |
          gainsay=target/$TARGET/release/gainsay
          test "$("$gainsay" --version)" = "gainsay ${GITHUB_REF_NAME#v}"
          folder=gainsay-$GITHUB_REF_NAME-$TARGET
          mkdir -p "$folder/completions"
          cp -R "$gainsay" README.md LICENSE runbook.md docs "$folder"
          "$gainsay" generate man >"$folder/gainsay.1"
          "$gainsay" generate completions bash >"$folder/completions/gainsay.bash"
          "$gainsay" generate completions fish >"$folder/completions/gainsay.fish"
          "$gainsay" generate completions zsh >"$folder/completions/_gainsay"
          tar -czf "$folder.tar.gz" "$folder"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: gainsay-*.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum gainsay-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes gainsay-*.tar.gz SHA256SUMS
