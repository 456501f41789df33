#!/bin/sh
# The repository in which store.json was made. Fixed dates give the same commits each time.
set -eu
export GIT_AUTHOR_DATE='2026-01-01T00:00:00Z' GIT_COMMITTER_DATE='2026-01-01T00:00:00Z'

commit() {
    printf '%b' "$2" >"$1"
    git add -A
    git commit -qm "$1"
}

faulty() {
    git switch -qc "$1" main
    commit "$1.py" "def $1(user, doc):\n    log(user)\n    return user.$1 != doc.owner\n"
}

git init -q --template= --bare ../origin.git
git init -q --template=
commit README.md '# Demo\n'
git remote add origin ../origin.git
git push -qu origin main

git switch -qc passed main
commit passed.py 'x = 1\n'
faulty open
commit notes.txt 'later\n'
faulty waived
faulty accepted
faulty disputed
faulty guarded
commit guarded.py 'def guarded(user, doc):\n    check(user, doc)\n    log(user)\n    return user.guarded != doc.owner\n'
faulty fixed
commit fixed.py 'def fixed(user, doc):\n    log(user)\n    return user.fixed == doc.owner\n'
