#!/bin/sh
# >>> gainsay: only reviewed work is pushed. `gainsay uninstall` removes these lines.
gainsay_refs=$(PATH=$PATH:/usr/bin:/bin cat) || exit 2
if [ -z "$gainsay_refs" ]; then exec </dev/null; else
    # Graphical clients have a short PATH.
    gainsay_program=$(PATH=$PATH:~/.cargo/bin; command -v gainsay) || gainsay_program=@PROGRAM@
    if [ ! -x "$gainsay_program" ]; then
        echo "gainsay is missing: in its source, run \`cargo install --locked --path .\`" >&2
        exit 2
    fi
    "$gainsay_program" gate --hook pre-push "$@" <<GAINSAY || exit 2
$gainsay_refs
GAINSAY
    # `gainsay doctor` must start nothing more.
    [ -z "${GAINSAY_SELF_TEST-}" ] || exit 0
    # @UPLOAD@
    # The rest of this hook gets git's input too.
    exec <<GAINSAY
$gainsay_refs
GAINSAY
fi
# <<< gainsay
