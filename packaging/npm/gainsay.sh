#!/bin/sh
# Starts the binary for this machine. The agents' hook runs it before every command, so it does not start Node.
script=$(command -p readlink -f "$0")
case $(command -p uname -sm) in
"Linux x86_64") platform=linux-x86_64 ;;
"Linux aarch64" | "Linux arm64") platform=linux-aarch64 ;;
"Darwin x86_64") platform=macos-x86_64 ;;
"Darwin arm64") platform=macos-aarch64 ;;
*)
    echo "gainsay has no binary for this machine. Build it from source, with cargo install." >&2
    exit 127
    ;;
esac
exec "${script%/*}/$platform/gainsay" "$@"
