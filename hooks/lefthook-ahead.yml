"@HOOK@":
  scripts:
    gainsay:
      runner: sh
