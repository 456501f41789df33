# Checks that a pull request has a signed, passing verdict. It calls no model, needs no secret, and
# runs nothing from the pull request. Make `verdict` a required check.
#
# Set two repository variables: GAINSAY_SOURCE, the URL of gainsay's git repository, and
# GAINSAY_REV, the full id of the commit to build.
name: gainsay

on:
  # Unlike pull_request, this runs trunk's copy of this file, so a change cannot edit its own check.
  pull_request_target:
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions:
  contents: read

jobs:
  verdict:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      GAINSAY_SOURCE: ${{ vars.GAINSAY_SOURCE }}
      GAINSAY_REV: ${{ vars.GAINSAY_REV }}
      TRUNK: ${{ github.event.repository.default_branch }}
      # The change's own head, not the trial merge that GitHub makes of it.
      HEAD: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
      TARGET: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
      FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository && github.event.pull_request.head.repo.clone_url || '' }}
    steps:
      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/gainsay
          key: gainsay-${{ runner.os }}-${{ runner.arch }}-${{ vars.GAINSAY_REV }}
      - name: Install gainsay
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          : "${GAINSAY_SOURCE:?set this repository variable}" "${GAINSAY_REV:?set this repository variable}"
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 install --locked --git "$GAINSAY_SOURCE" --rev "$GAINSAY_REV" gainsay
      # The read-only token stays in the checkout, for the fetches below.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
      - name: Check the verdict
        run: |
          git remote set-head origin "$TRUNK"
          git fetch --quiet --no-tags origin "$HEAD"
          gainsay sync
          # A contributor can publish notes only to their fork. Those count if trunk lists their signer.
          [ -z "$FORK" ] || gainsay sync "$FORK" || true
          gainsay gate --rev "$HEAD" --onto "origin/${TARGET#refs/heads/}"
