#!/bin/sh
# Installs gainsay's binary for this machine, once its checksum is found to be the release's.
#
#   GAINSAY_INSTALL_DIR  where it goes (default: ~/.local/bin)
#   GAINSAY_RELEASE      the URL under which the release's files are (default: this script's release)
set -eu

fail() {
    echo "gainsay was not installed: $1" >&2
    exit 1
}

download() {
    curl --fail --silent --show-error --location --retry 3 --output "$scratch/$1" "$release/$1" ||
        fail "cannot download $1. Check the network, and GAINSAY_RELEASE if you set it."
}

checksum() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

# All is in a function, so that a download of this script that is cut short runs nothing.
main() {
    release=${GAINSAY_RELEASE:-@RELEASE@}
    folder=${GAINSAY_INSTALL_DIR:-$HOME/.local/bin}
    case $release in @*) fail "this copy of the script is from no release. Set GAINSAY_RELEASE." ;; esac
    case $(uname -sm) in
    "Linux x86_64") platform=linux-x86_64 ;;
    "Linux aarch64" | "Linux arm64") platform=linux-aarch64 ;;
    "Darwin x86_64") platform=macos-x86_64 ;;
    "Darwin arm64") platform=macos-aarch64 ;;
    *) fail "there is no binary for $(uname -sm). Build it from source, with cargo install." ;;
    esac
    archive=gainsay-$platform.tar.gz

    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    download SHA256SUMS
    download "$archive"
    grep -qxF "$(checksum "$scratch/$archive")  $archive" "$scratch/SHA256SUMS" ||
        fail "$archive does not have the checksum that the release lists. Try again."
    tar -xzf "$scratch/$archive" -C "$scratch"
    version=$("$scratch/gainsay-$platform/gainsay" --version) || fail "the binary does not run on this machine."

    # By a rename, so that a hook which runs meanwhile finds the old binary or the new one.
    { mkdir -p "$folder" && cp "$scratch/gainsay-$platform/gainsay" "$folder/.gainsay-new" &&
        mv -f "$folder/.gainsay-new" "$folder/gainsay"; } ||
        fail "cannot write to $folder. Set GAINSAY_INSTALL_DIR to another folder."
    echo "Installed $version in $folder."
    case :$PATH: in
    *:"$folder":*) ;;
    *) echo "Add that folder to PATH." ;;
    esac
    echo "Then run \`gainsay install\` in your repository."
}

main
