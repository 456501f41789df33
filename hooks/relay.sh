#!/bin/sh
# Runs the hook that git would run if gainsay had not pointed core.hooksPath at this folder.
hooks=
while IFS= read -r folder; do
    case $folder in */gainsay-hooks) ;; *) hooks=$folder ;; esac
done <<FOLDERS
$(git config --type=path --get-all core.hooksPath)
FOLDERS
hook=${hooks:-$(git rev-parse --git-common-dir)/hooks}/@HOOK@
# @GATE@
[ ! -x "$hook" ] || exec "$hook" "$@"
