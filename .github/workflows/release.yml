# A tag vVERSION builds the release. docs/releasing.md has the steps, and what must be set up once.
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
          # A static binary runs with any libc, so its wheel is tagged for both kinds of Linux.
          - { runner: ubuntu-24.04, platform: linux-x86_64, target: x86_64-unknown-linux-musl, tags: manylinux_2_17 musllinux_1_1 }
          - { runner: ubuntu-24.04-arm, platform: linux-aarch64, target: aarch64-unknown-linux-musl, tags: manylinux_2_17 musllinux_1_1 }
          - { runner: macos-15, platform: macos-aarch64, target: aarch64-apple-darwin, tags: pypi }
          - { runner: macos-15-intel, platform: macos-x86_64, target: x86_64-apple-darwin, tags: pypi }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
      TAGS: ${{ matrix.tags }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the tools
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
          pipx install maturin==1.17.3
      - name: Install a C compiler for musl
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - name: Test
        run: cargo test --locked --target "$TARGET"
      - name: Build
        run: |
          read -ra tags <<<"$TAGS"
          packaging/build.sh "$PLATFORM" dist --profile dist --target "$TARGET" --compatibility "${tags[@]}"
          test "$("target/$TARGET/dist/gainsay" --version)" = "gainsay ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v7
        with:
          name: built-${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: built-*
          merge-multiple: true
          path: dist
      - name: Assemble
        run: |
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          packaging/assemble.sh dist "${GITHUB_REF_NAME#v}" "$url"
      - name: Publish on GitHub
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist

  registries:
    needs: release
    if: vars.PUBLISH_PACKAGES == 'true'
    runs-on: ubuntu-24.04
    environment: registries
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist
      - name: Set the wheels apart
        run: mkdir wheels && mv dist/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - name: Publish on npm
        run: |
          tar -xzf dist/gainsay-*.tgz
          cd package
          # npm checks this against the workflow that vouches for the package.
          npm pkg set "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm publish
