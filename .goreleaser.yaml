# goreleaser release --snapshot --clean   builds everything into dist/, and publishes nothing.
version: 2
project_name: shardlog

before:
  hooks:
    - go run ./cli/internal/manuals .manuals
    - gzip -9 -n -f -r .manuals/man

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/shardlog/shardlog/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - README.md
      - CHANGELOG.md
      - docs/*.md
      - {src: .manuals/man/*, dst: man, strip_parent: true}
      - {src: .manuals/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The shardlog project
    section: admin
    description: |-
      terminal explorer for logs
      shardlog imports logs into an embedded store, searches and sums them up,
      and erases entries by user or by time.
    contents:
      - {src: .manuals/man/*, dst: /usr/share/man/man1/, file_info: {mode: 0644}}
      - {src: .manuals/completions/shardlog.bash, dst: /usr/share/bash-completion/completions/shardlog, file_info: {mode: 0644}}
      - {src: .manuals/completions/_shardlog, dst: /usr/share/zsh/vendor-completions/_shardlog, file_info: {mode: 0644}}
      - {src: .manuals/completions/shardlog.fish, dst: /usr/share/fish/vendor_completions.d/shardlog.fish, file_info: {mode: 0644}}
      - {src: README.md, dst: /usr/share/doc/shardlog/README.md, file_info: {mode: 0644}}
      - {src: docs/*.md, dst: /usr/share/doc/shardlog/docs/, file_info: {mode: 0644}}

snapshot:
  version_template: "{{ incpatch .Version }}-{{ .ShortCommit }}"

changelog:
  disable: true # CHANGELOG.md has it
