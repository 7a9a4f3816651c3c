version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - nilerr
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback # deferred, it fails after every commit
    revive:
      enable-default-rules: true
      rules:
        - name: unused-parameter # a name documents a callback's argument
          disabled: true
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB"
  exclusions:
    presets:
      - std-error-handling
    paths:
      - node_modules
    rules:
      # Only the public library must document every exported name.
      - path-except: ^tier/
        linters: [revive]
        text: "^exported:"
      # Test helpers often take a parameter that every caller so far sets alike.
      - path: _test\.go$
        linters: [unparam]

formatters:
  enable:
    - gofumpt
  exclusions:
    paths:
      - node_modules

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
