version: "2"

run:
  build-tags: [gocv_specific_modules, gocv_videoio]
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
    - zerologlint
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [float-compare, require-error] # exact results are often the point
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: internal/simd/gen/ # avo is written to be dot-imported
        text: dot.imports
      - path: pipeline/media/(heif.go|internal/(av|icc)/) # in code that cgo generates
        text: dupSubExpr|underef

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [streamcode]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
