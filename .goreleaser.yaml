version: 2
project_name: phax

builds:
  - &program
    id: phax
    main: ./cmd/phax
    binary: phax
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: phax-temporal
    main: ./cmd/phax-temporal
    binary: phax-temporal

archives:
  - name_template: "phax_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [README.md, CHANGELOG.md, "docs/*.md", "docs/cli/*.md"]

checksum:
  name_template: checksums.txt

snapshot:
  # The g keeps a commit id of digits from being an invalid npm version.
  version_template: "{{ incpatch .Version }}-dev.g{{ .ShortCommit }}"

changelog:
  disable: true

# The release workflow uploads dist/, once the npm tarballs are there and all is tested.
release:
  disable: true
