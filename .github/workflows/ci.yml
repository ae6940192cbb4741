name: CI

on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  workflow_call:

permissions: {}

concurrency:
  group: ci-${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    name: Lint and test
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
        env:
          PKL_SOURCE: apple

  image:
    name: Build and run the image
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: docker build --tag trueup .
      - name: Apply a forma in it, with no network and a read-only root
        run: |
          trueup() {
            docker run --rm --network none --read-only --tmpfs /tmp --volume home:/var/lib/trueup \
              --volume "$PWD/.github/image-check.pkl:/var/lib/trueup/main.pkl:ro" trueup "$@"
          }
          trueup apply --yes
          trueup simulate --detailed-exitcode
