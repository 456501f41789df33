# Checks that a pull request has a signed, passing verdict. It calls no model, needs no secret, and
# runs none of the pull request's code. Make `verdict` a required check.
#
# Set the repository variable GAINSAY_RELEASE to the URL from which a release's files are downloaded.
# GitHub runs a pull request's own copy of this file, so have CODEOWNERS guard .github/workflows.
name: gainsay

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions:
  contents: read

jobs:
  verdict:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    env:
      TRUNK: ${{ github.event.repository.default_branch }}
      # The change's own head, not the trial merge that GitHub makes of it.
      HEAD: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
      TARGET: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
      FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository && github.event.pull_request.head.repo.clone_url || '' }}
    steps:
      - name: Install gainsay
        env:
          GAINSAY_RELEASE: ${{ vars.GAINSAY_RELEASE }}
        run: |
          : "${GAINSAY_RELEASE:?set this repository variable}"
          curl --fail --silent --show-error --location --retry 3 --output "$RUNNER_TEMP/install.sh" "$GAINSAY_RELEASE/install.sh"
          GAINSAY_INSTALL_DIR="$RUNNER_TEMP/bin" sh "$RUNNER_TEMP/install.sh"
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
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
