#!/bin/sh
# The hook's command for Claude Code, Copilot CLI, Grok and opencode. Its lines are joined, and these
# comments are left out. It is agent.sh, but its own two reasons are also given as JSON, as the gate's are.
# It names no variable of its own: Grok skips a hook that names one which is not in its environment.
# shellcheck disable=SC2016 # the backticks are for the reader
PATH="$PATH":~/.cargo/bin;
if command -v gainsay >/dev/null; then gainsay gate --hook agent; else (exit 127); fi;
# 126 and 127: it could not start, which counts as missing.
case $? in
    0) exit 0;;
    2) exit 2;;
    12[67]) set -- 'gainsay is missing: in its source, run `cargo install --locked --path .`';;
    *) set -- 'gainsay crashed: see `gainsay doctor`';;
esac;
# Keeping a copy of the input would slow every call. If the gate took it before it fell, the call is blocked.
set -- "$1" "$(command -p cat)";
# Only the command and the tool's name are looked at, not the payload's paths or descriptions.
case $2 in '{'*)
    printf %s "$2" | command -p grep -Eq '"command": *"(\\.|[^"])*((git|[pm]r)( +[-\](\\.|[^"])*)? +(push|merge)[^-a-z]|pulls/[0-9]+/merge)|"tool_name": *"[^"]*(merge|accept)_(p|merge)|"toolInputTruncated": *true';
    [ $? != 1 ] || exit 0;;
esac;
echo "$1" >&2;
[ -z "${CLAUDE_PROJECT_DIR-}" ] || printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"%s"}}\n' "$1";
# Copilot CLI reads that only after exit 0.
[ -z "${CLAUDE_PROJECT_DIR-}" ] || [ -z "${COPILOT_PROJECT_DIR-}" ] || exit 0;
exit 2
