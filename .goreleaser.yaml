version: 2
project_name: trueup

builds:
  - &build
    id: trueup
    main: ./cmd/trueup
    binary: trueup
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  # install-pkl runs this, so that an archive needs neither Go nor curl.
  - <<: *build
    id: getpkl
    main: ./scripts/getpkl
    binary: libexec/getpkl

# scripts/action-install.sh relies on these two names, and on trueup being at the archive's root.
archives:
  - name_template: "trueup_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    files:
      - LICENSE
      - README.md
      - src: scripts/install-pkl.sh
        dst: install-pkl
        info: { mode: 0755 }
checksum:
  name_template: checksums.txt
  algorithm: sha256

release:
  prerelease: auto
  header: |
    Unpack an archive into a folder of its own and run `./install-pkl` there. It puts Apple's `pkl` beside `trueup`.

changelog:
  sort: asc
