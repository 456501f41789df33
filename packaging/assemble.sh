#!/usr/bin/env bash
# assemble.sh DIR VERSION URL: adds the npm package, the installer and the checksums to what build.sh has
# put in DIR. URL is where the files of DIR will be downloaded from. It needs npm.
set -euo pipefail
usage="usage: assemble.sh DIR VERSION URL"
dir=$(cd "${1:?$usage}" && pwd)
version=${2:?$usage}
url=${3:?$usage}
source=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# One package has every platform's binary, so it needs no install script and no optional dependency.
package=$scratch/package
cp -R "$source/packaging/npm" "$package"
cp "$source/README.md" "$source/LICENSE" "$package"
for archive in "$dir"/gainsay-*.tar.gz; do
    name=$(basename "$archive" .tar.gz)
    tar -xzf "$archive" -C "$scratch"
    mkdir "$package/${name#gainsay-}"
    cp "$scratch/$name/gainsay" "$package/${name#gainsay-}"
done
(cd "$package" && npm pkg set "version=$version" && npm pack --silent --pack-destination "$dir")

sed "s|@RELEASE@|$url|" "$source/packaging/install.sh" >"$dir/install.sh"
cd "$dir"
sha256sum gainsay-* install.sh >SHA256SUMS
