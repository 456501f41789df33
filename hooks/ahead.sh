#!/bin/sh
# >>> gainsay: starts a review in the background. `gainsay install --no-ahead` removes these lines.
gainsay_program=$(PATH=$PATH:~/.cargo/bin; command -v gainsay) || gainsay_program=@PROGRAM@
[ ! -x "$gainsay_program" ] || "$gainsay_program" ahead start </dev/null || :
# <<< gainsay
