#!/usr/bin/env bash
# build.sh PLATFORM OUT [MATURIN-OPTION...]: builds gainsay once, and puts a wheel and an archive of it in OUT.
# PLATFORM is linux or macos, a dash, and x86_64 or aarch64. It needs Rust, maturin and Python.
set -euo pipefail
platform=${1:?usage: build.sh PLATFORM OUT [MATURIN-OPTION...]}
mkdir -p "${2:?usage: build.sh PLATFORM OUT [MATURIN-OPTION...]}"
out=$(cd "$2" && pwd)
shift 2
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

maturin build --locked --out "$scratch" "$@"
python3 -m zipfile --extract "$scratch"/*.whl "$scratch/wheel"

folder=$scratch/gainsay-$platform
gainsay=$folder/gainsay
mkdir -p "$folder/completions"
install -m 755 "$scratch"/wheel/*.data/scripts/gainsay "$gainsay"
cp -R README.md LICENSE runbook.md docs "$folder"
"$gainsay" generate man >"$folder/gainsay.1"
"$gainsay" generate completions bash >"$folder/completions/gainsay.bash"
"$gainsay" generate completions fish >"$folder/completions/gainsay.fish"
"$gainsay" generate completions zsh >"$folder/completions/_gainsay"
tar -czf "$out/gainsay-$platform.tar.gz" -C "$scratch" "gainsay-$platform"
mv "$scratch"/*.whl "$out"
