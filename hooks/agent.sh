#!/bin/sh
# The hook's command for Codex and Gemini CLI. Its lines are joined, and these comments are left out.
# Change it rarely: Codex stops trusting an entry that has changed.
# shellcheck disable=SC2016 # the backticks are for the reader
# Gemini CLI puts a variable's value into the text, so the quotes are needed.
PATH="$PATH":~/.cargo/bin;
if command -v gainsay >/dev/null; then
    gainsay gate --hook agent;
    # 126 and 127: it could not start, which counts as missing.
    case $? in 0) exit 0;; 2) exit 2;; 12[67]) ;; *) echo 'gainsay crashed: see `gainsay doctor`' >&2; exit 2;; esac;
fi;
# Only the command and the tool's name are looked at, not the payload's paths or descriptions.
if command -p grep -Eq '"command": *"(\\.|[^"])*((git|[pm]r)( +[-\](\\.|[^"])*)? +(push|merge)[^-a-z]|pulls/[0-9]+/merge)|"tool_name": *"mcp[^"]*(merge|accept)_(p|merge)'; then
    echo 'gainsay is missing: in its source, run `cargo install --locked --path .`' >&2; exit 2;
fi
