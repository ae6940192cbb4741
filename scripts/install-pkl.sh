#!/bin/sh
# In a release archive, puts Apple's pkl beside trueup, where trueup looks for it. Its SHA-256 sum is checked.
set -eu
folder=$(dirname "$0")
exec "$folder/libexec/getpkl" -source apple "$@" "$folder/pkl"
