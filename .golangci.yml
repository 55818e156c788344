version: "2"

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - modernize
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    gocognit:
      min-complexity: 35
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocritic:
      disabled-checks: [mapKey] # tests key their cases by text as users type it
    staticcheck:
      checks: [all, -QF1008] # naming an embedded field often reads better
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point one way: cmd -> crawler -> its sub-packages -> classify, store -> extract, linkgraph.
    depguard:
      rules:
        extract:
          files: ["${base-path}/extract/**", "!$test"]
          allow: [github.com/forage/forage/extract]
          list-mode: lax
          deny:
            - {pkg: github.com/forage/forage/, desc: extract builds on no other package}
        linkgraph:
          files: ["${base-path}/linkgraph/**", "!$test"]
          deny:
            - {pkg: github.com/forage/forage/, desc: linkgraph builds on no other package}
        classify:
          files: ["${base-path}/classify/**", "!$test"]
          deny:
            - {pkg: github.com/forage/forage/crawler, desc: classify knows no network}
            - {pkg: net/http, desc: classify knows no network}
            - {pkg: github.com/forage/forage/store, desc: classify knows no database}
        store:
          files: ["${base-path}/store/**", "!$test"]
          deny:
            - {pkg: github.com/forage/forage/crawler, desc: "the crawler builds on the store, never the reverse"}
            - {pkg: github.com/forage/forage/classify, desc: a model is bytes to the store}
        crawler-parts:
          files: ["${base-path}/crawler/*/**", "!${base-path}/crawler/session/**", "!$test"]
          deny:
            - {pkg: github.com/forage/forage/crawler$, desc: "the engine builds on its parts, never the reverse"}
        library:
          files: ["$all", "!${base-path}/cmd/**", "!${base-path}/configs/**"]
          deny:
            - {pkg: github.com/forage/forage/configs, desc: packages take their own options; only cmd reads configs}
            - {pkg: github.com/forage/forage/cmd, desc: nothing builds on cmd}
            - {pkg: github.com/spf13, desc: flags belong to cmd and configs}

  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [gocognit, unparam]}
      - {path: cmd/internal/.*_test\.go, text: dot.imports} # of their shared fixtures
      - {path: remote/records\.go, text: context-as-argument} # as in a method expression, the receiver comes first

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/forage/forage]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
