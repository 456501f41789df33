#!/bin/sh
# What comes before an agent's hook where that is the user's or a plugin's. Its lines are joined, and these
# comments are left out. With no gainsay to ask, a repository that shows no sign of it is left alone.
PATH="$PATH":~/.cargo/bin;
command -v gainsay >/dev/null ||
    [ -e "$(git rev-parse --git-common-dir 2>/dev/null)/gainsay/install.json" ] ||
    [ -e "$(git rev-parse --show-toplevel 2>/dev/null)/.gainsay.toml" ] ||
    exit 0;
