# Reviews each pull request with models, and uploads the findings to code scanning. Only trunk is
# checked out: the pull request is read as git objects, and nothing of it runs.
#
# Set two repository variables: GAINSAY_SOURCE, the URL of gainsay's git repository, and
# GAINSAY_REV, the full id of the commit to build. Set the secrets ANTHROPIC_API_KEY and CODEX_API_KEY.
name: gainsay review

on:
  # Unlike pull_request, this runs trunk's copy of this file, so a change cannot edit what holds the keys.
  pull_request_target:

permissions: {}

concurrency:
  group: gainsay-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  HEAD: ${{ github.event.pull_request.head.sha }}

jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      GAINSAY_SOURCE: ${{ vars.GAINSAY_SOURCE }}
      GAINSAY_REV: ${{ vars.GAINSAY_REV }}
      TRUNK: ${{ github.event.repository.default_branch }}
    steps:
      # It fails, because a job that is skipped would satisfy a required check.
      - name: Spend nothing on a fork
        if: github.event.pull_request.head.repo.full_name != github.repository
        run: |
          echo "::error::Forks are not reviewed here. A maintainer can push this commit to a branch of the repository."
          exit 1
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
      - name: Install the reviewers
        run: npm install --global @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - name: Review
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
        run: |
          git remote set-head origin "$TRUNK"
          code=0
          gainsay review --head "$HEAD" --no-prescan --format markdown --out "$RUNNER_TEMP/report" \
            >>"$GITHUB_STEP_SUMMARY" || code=$?
          # 5 says that there was nothing to review.
          [ "$code" = 5 ] || exit "$code"
      - uses: actions/upload-artifact@v4
        id: report
        if: ${{ !cancelled() }}
        with:
          name: gainsay-report
          path: ${{ runner.temp }}/report
          if-no-files-found: ignore
    outputs:
      report: ${{ steps.report.outputs.artifact-id }}

  # A job of its own, so that the token that can write never meets the models' keys or clients.
  upload:
    needs: review
    if: ${{ !cancelled() && needs.review.outputs.report }}
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: gainsay-report
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: gainsay-report.sarif
          ref: refs/pull/${{ github.event.pull_request.number }}/head
          sha: ${{ env.HEAD }}
          category: gainsay
