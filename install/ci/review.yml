# Checks a pull request's signed verdict, and has models review what no verdict covers, such as a commit
# by Dependabot or a suggestion applied on the web. It takes the place of the gate workflow: make `verdict`
# a required check. Only trunk is checked out, and none of the pull request's code runs.
#
# Set the repository variable GAINSAY_RELEASE to the URL from which a release's files are downloaded.
# GitHub runs a pull request's own copy of this file, so have CODEOWNERS guard .github/workflows.
# Set ANTHROPIC_API_KEY and CODEX_API_KEY as secrets for Actions, and again for Dependabot.
name: gainsay review

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions: {}

concurrency:
  group: gainsay-review-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  verdict:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      TRUNK: ${{ github.event.repository.default_branch }}
      # The change's own head, not the trial merge that GitHub makes of it.
      HEAD: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
      TARGET: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
      FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository && github.event.pull_request.head.repo.clone_url || '' }}
      # With `never`, no note counts, and models review the whole change.
      TRUST: ${{ vars.GAINSAY_TRUST_NOTES }}
    outputs:
      report: ${{ steps.report.outputs.artifact-id }}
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
        id: signed
        run: |
          git remote set-head origin "$TRUNK"
          git fetch --quiet --no-tags origin "$HEAD"
          gainsay sync
          # A contributor can publish notes only to their fork. Those count if trunk lists their signer.
          [ -z "$FORK" ] || gainsay sync "$FORK" || true
          if [ "$TRUST" != never ] && gainsay gate --rev "$HEAD" --onto "origin/${TARGET#refs/heads/}"; then
            echo "cleared=true" >>"$GITHUB_OUTPUT"
          elif [ -n "$FORK" ]; then
            echo "::error::A fork gets no keys. A maintainer can review it with gainsay review --pr, and then sync."
            exit 1
          fi
      - name: Install the reviewers
        if: steps.signed.outputs.cleared != 'true'
        run: npm install --global @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4
      - name: Review
        if: steps.signed.outputs.cleared != 'true'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
        run: |
          if [ "$TRUST" = never ]; then
            git update-ref -d refs/notes/gainsay
            echo "auto_sync = false" >>"$(git rev-parse --git-common-dir)/gainsay/config.toml"
          fi
          code=0
          gainsay review --head "$HEAD" --no-prescan --format markdown --out "$RUNNER_TEMP/report" \
            >>"$GITHUB_STEP_SUMMARY" || code=$?
          # 5 says that there was nothing to review.
          [ "$code" = 0 ] || [ "$code" = 5 ] || exit "$code"
          gainsay gate --rev "$HEAD" --onto "origin/${TARGET#refs/heads/}"
      - uses: actions/upload-artifact@v7
        id: report
        if: ${{ !cancelled() }}
        with:
          name: gainsay-report
          path: ${{ runner.temp }}/report
          if-no-files-found: ignore

  # A job of its own, so that the token that can write never meets the models' keys or clients.
  upload:
    needs: verdict
    if: ${{ !cancelled() && needs.verdict.outputs.report && github.event_name == 'pull_request' }}
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: gainsay-report
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: gainsay-report.sarif
          ref: refs/pull/${{ github.event.pull_request.number }}/head
          sha: ${{ github.event.pull_request.head.sha }}
          category: gainsay
