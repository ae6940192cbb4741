#!/usr/bin/env bash
# Puts trueup and pkl into $RUNNER_TEMP/trueup-action, for action.yml.
#
#   action-install.sh fetch   downloads pkl and the ref's release; with no release, sets the output cache-key
#   action-install.sh build   builds trueup from the action's own source
#
# macOS runs this with bash 3.2.
set -euo pipefail

source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
folder="${RUNNER_TEMP:?}/trueup-action"
version_tag='^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$'

fail() {
  echo "::error title=trueup::$1"
  exit 1
}

case "${RUNNER_OS:?}/${RUNNER_ARCH:?}" in
  Linux/X64) os=linux arch=amd64 ;;
  Linux/ARM64) os=linux arch=arm64 ;;
  macOS/X64) os=darwin arch=amd64 ;;
  macOS/ARM64) os=darwin arch=arm64 ;;
  *) fail "trueup runs on Linux and macOS, on X64 and ARM64. This runner is $RUNNER_OS on $RUNNER_ARCH." ;;
esac

sha256=(sha256sum)
if [[ $os == darwin ]]; then
  sha256=(shasum -a 256)
fi

# download URL FILE
download() {
  curl --disable --fail --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 600 --output "$2" "$1"
}

# download_checked URL SUM FILE ends the job on a wrong sum. That may be tampering, which a second choice would hide.
download_checked() {
  local found
  download "$1" "$3.partial" || fail "$1 could not be downloaded."
  found=$("${sha256[@]}" <"$3.partial" | cut -d ' ' -f 1)
  if [[ $found != "$2" ]]; then
    rm "$3.partial"
    fail "$1 has the wrong SHA-256 sum: $found, not $2."
  fi
  mv "$3.partial" "$3"
}

# trueup finds pkl beside itself, so PATH stays as the job has it.
fetch_pkl() {
  local sum version asset
  read -r sum _ version asset < <(grep " $os/$arch " "$source_folder/scripts/getpkl/apple.txt")
  download_checked "${TRUEUP_PKL_MIRROR:-https://github.com/apple/pkl/releases/download}/$version/$asset" "$sum" "$folder/pkl"
  chmod +x "$folder/pkl"
}

# release_tag URL REF prints the version tag that REF is, or that is on the same commit. A branch has none.
release_tag() {
  if [[ $2 =~ $version_tag ]]; then
    echo "$2"
    return
  fi
  # An annotated tag has a second line, ending in ^{}, with its commit.
  GIT_TERMINAL_PROMPT=0 git -C "$folder" -c http.lowSpeedLimit=1 -c http.lowSpeedTime=30 ls-remote --tags "$1" |
    awk -v ref="$2" '
      { sub(/^refs\/tags\//, "", $2); sub(/\^[{][}]$/, "", $2); commit[$2] = $1 }
      END {
        wanted = (ref in commit) ? commit[ref] : tolower(ref)
        for (tag in commit) if (commit[tag] == wanted "") print tag
      }' |
    grep -E "$version_tag" | LC_ALL=C sort | sed -n 1p
}

# fetch_release leaves no trueup behind where the ref has no release for this platform.
fetch_release() {
  # The runner unpacks an action into _actions/OWNER/NAME/REF. Its path is the one sure source of those:
  # inside another composite action, github.action_ref is the outer one's.
  [[ $source_folder =~ /_actions/([^/]+/[^/]+)/([^/]+)$ ]] || return 0
  local repository="${GITHUB_SERVER_URL:?}/${BASH_REMATCH[1]}" ref="${BASH_REMATCH[2]}" tag archive sum
  tag=$(release_tag "$repository" "$ref") || return 0
  download "$repository/releases/download/$tag/checksums.txt" "$folder/checksums.txt" || return 0
  archive="trueup_${tag#v}_${os}_$arch.tar.gz"
  sum=$(awk -v archive="$archive" '$2 == archive { print $1; exit }' "$folder/checksums.txt")
  [[ -n $sum ]] || return 0
  download_checked "$repository/releases/download/$tag/$archive" "$sum" "$folder/$archive"
  tar -xzf "$folder/$archive" -C "$folder" trueup
  echo "Using the release $tag."
}

# source_sum covers every file that can go into the binary, since a branch's name says nothing of what is on it.
source_sum() (
  cd "$source_folder"
  find . \( -path ./.git -o -path ./bin -o -path ./docs -o -path ./test \) -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 "${sha256[@]}" | "${sha256[@]}" | cut -d ' ' -f 1
)

fetch() {
  # Nothing that an earlier job left on this machine may be run.
  rm -rf "$folder"
  mkdir -m 700 "$folder"
  if [[ -z ${PKL_EXEC:-} ]]; then
    fetch_pkl
  fi
  fetch_release
  if [[ ! -e $folder/trueup ]]; then
    local sum
    sum=$(source_sum)
    echo "No release was found for this ref, so trueup comes from the cache or is built."
    echo "cache-key=trueup-$os-$arch-$sum" >>"${GITHUB_OUTPUT:?}"
  fi
}

# build uses any Go from 1.21 on to get the one that go.mod names, which Go checks against its checksum database. It
# shares no cache or setting with the job, apart from a proxy.
build() {
  local go toolchain work="$folder/go"
  go=$(command -v go) || fail "This ref has no release, and building it needs Go 1.21 or later on PATH. Add actions/setup-go before this step."
  toolchain=$(awk '$1 == "go" { print "go" $2 }' "$source_folder/go.mod")
  cd "$source_folder"
  env -u GOROOT -u GOOS -u GOARCH -u GOAMD64 -u GOARM64 -u GOEXPERIMENT -u GOCACHEPROG -u GOTMPDIR \
    GOENV=off GOWORK=off GOFLAGS=-modcacherw GOTOOLCHAIN="$toolchain" CGO_ENABLED=0 \
    GOPATH="$work" GOMODCACHE="$work/modules" GOCACHE="$work/cache" \
    "$go" build -mod=readonly -trimpath -buildvcs=false -ldflags '-s -w' -o "$folder/trueup" ./cmd/trueup
  rm -rf "$work"
}

case "${1:-}" in
  fetch) fetch ;;
  build) build ;;
  *) fail "usage: action-install.sh fetch|build" ;;
esac
