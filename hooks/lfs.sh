#!/bin/sh
# Git LFS writes no hook where there is one, and a push without it sends pointers and no content.
# So upload here, unless the rest of the hook does. The quotes keep this from finding itself.
if git config --get-regexp '^filter\.lfs\.' >/dev/null &&
    [ -n "$(git config lfs.storage || command -p ls "$(git rev-parse --git-common-dir)/lfs/objects" 2>/dev/null)" ] &&
    ! { [ -x "@REST@" ] && command -p grep -q '^[^#]*git[ -]lfs pre-push' "@REST@"; }
then
    git lfs 'pre-push' "$@" <<GAINSAY || exit 2
${gainsay_refs-}
GAINSAY
fi
