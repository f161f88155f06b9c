version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
    - unparam
  exclusions:
    rules:
      # Tests hold misspellings on purpose.
      - {path: _test\.go, linters: [misspell]}
run:
  build-tags: [apiserver]
  allow-parallel-runners: true
