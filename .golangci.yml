version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        badger-only-in-kv:
          files: ["!**/engine/internal/kv/**", "!**/engine/enginetest/**", "!$test"]
          deny:
            - {pkg: github.com/dgraph-io/badger, desc: only engine/internal/kv knows Badger's files}
        engine-is-the-bottom:
          files: ["**/engine/**"]
          deny:
            - {pkg: github.com/shardlog/shardlog/importer, desc: imports point towards the engine}
            - {pkg: github.com/shardlog/shardlog/retention, desc: imports point towards the engine}
        no-screen-below-the-screen:
          files: ["**/engine/**", "**/importer/**", "**/retention/**"]
          deny:
            - {pkg: github.com/shardlog/shardlog/tui, desc: imports point towards the engine}
            - {pkg: github.com/charmbracelet/bubbletea, desc: importing it queries the terminal}
        cli-is-the-top:
          files: ["**/engine/**", "**/importer/**", "**/retention/**", "**/tui/**"]
          deny:
            - {pkg: github.com/shardlog/shardlog/cli, desc: imports point towards the engine}
formatters:
  enable: [gofmt]
