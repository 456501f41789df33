# A script, because lefthook skips commands for some pushes.
pre-push:
  scripts:
    gainsay:
      runner: sh
      use_stdin: true
