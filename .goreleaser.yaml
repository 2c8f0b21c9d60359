# docs/architecture.md says how to make a release.
version: 2
project_name: pipec

builds:
  - main: ./cmd/pipec
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files: ["*.md", docs, examples, editors/vscode/*.json, editors/vscode/*.js]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
