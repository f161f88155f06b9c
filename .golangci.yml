version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - forbidigo
    - lll
    - misspell
    - unconvert
    - unparam
  settings:
    misspell:
      # The Node Tuning Operator's short name.
      ignore-rules: [nto]
    lll:
      line-length: 140
      tab-width: 4
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(os\.(Open.*|Read(File|Dir|link)|L?[Ss]tat|DirFS|CopyFS|Create.*|WriteFile)|filepath\.(Walk.*|Glob|EvalSymlinks))$
          msg: read through the fs.FS that the loader was given, which ends at the boundary
    depguard:
      # A stage imports only itself and the stages before it. docs/architecture.md has the order.
      rules:
        base:
          list-mode: lax
          files: ["**/internal/base/**", "!$test"]
          deny: [{pkg: github.com/bootvet/bootvet, desc: it is a later stage}]
          allow:
            - github.com/bootvet/bootvet/internal/base
        text:
          list-mode: lax
          files: ["**/internal/text/**", "!$test"]
          deny: [{pkg: github.com/bootvet/bootvet, desc: it is a later stage}]
          allow:
            - github.com/bootvet/bootvet/internal/base
            - github.com/bootvet/bootvet/internal/text
        knowledge:
          list-mode: lax
          files: ["**/internal/knowledge/**", "!$test"]
          deny: [{pkg: github.com/bootvet/bootvet, desc: it is a later stage}]
          allow:
            - github.com/bootvet/bootvet/internal/base
            - github.com/bootvet/bootvet/internal/text
            - github.com/bootvet/bootvet/internal/knowledge
        load:
          list-mode: lax
          files: ["**/internal/load/**", "!$test"]
          deny: [{pkg: github.com/bootvet/bootvet, desc: it is a later stage}]
          allow:
            - github.com/bootvet/bootvet/internal/base
            - github.com/bootvet/bootvet/internal/text
            - github.com/bootvet/bootvet/internal/knowledge
            - github.com/bootvet/bootvet/internal/load
        program:
          list-mode: lax
          files: ["**/internal/program/**", "!$test"]
          deny: [{pkg: github.com/bootvet/bootvet, desc: it is a later stage}]
          allow:
            - github.com/bootvet/bootvet/internal/base
            - github.com/bootvet/bootvet/internal/text
            - github.com/bootvet/bootvet/internal/knowledge
            - github.com/bootvet/bootvet/internal/load
            - github.com/bootvet/bootvet/internal/program
        node:
          list-mode: lax
          files: ["**/internal/node/**", "!$test"]
          deny: [{pkg: github.com/bootvet/bootvet, desc: it is a later stage}]
          allow:
            - github.com/bootvet/bootvet/internal/base
            - github.com/bootvet/bootvet/internal/text
            - github.com/bootvet/bootvet/internal/knowledge
            - github.com/bootvet/bootvet/internal/load
            - github.com/bootvet/bootvet/internal/program
            - github.com/bootvet/bootvet/internal/node
        rules:
          list-mode: lax
          files: ["**/internal/rules/**", "!$test"]
          deny: [{pkg: github.com/bootvet/bootvet, desc: it is a later stage}]
          allow:
            - github.com/bootvet/bootvet/internal/base
            - github.com/bootvet/bootvet/internal/text
            - github.com/bootvet/bootvet/internal/knowledge
            - github.com/bootvet/bootvet/internal/load
            - github.com/bootvet/bootvet/internal/program
            - github.com/bootvet/bootvet/internal/node
            - github.com/bootvet/bootvet/internal/rules
        fix:
          list-mode: lax
          files: ["**/internal/fix/**", "!$test"]
          deny: [{pkg: github.com/bootvet/bootvet, desc: it is a later stage}]
          allow:
            - github.com/bootvet/bootvet/internal/base
            - github.com/bootvet/bootvet/internal/text
            - github.com/bootvet/bootvet/internal/knowledge
            - github.com/bootvet/bootvet/internal/load
            - github.com/bootvet/bootvet/internal/program
            - github.com/bootvet/bootvet/internal/node
            - github.com/bootvet/bootvet/internal/rules
            - github.com/bootvet/bootvet/internal/fix
        api:
          list-mode: lax
          files: ["**/internal/focus/*.go", "**/validate/*.go", "**/ignition/*.go", "!$test"]
          deny:
            - {pkg: github.com/bootvet/bootvet/internal/output, desc: it is a later stage}
            - {pkg: github.com/bootvet/bootvet/internal/editor, desc: it is a later stage}
        output:
          list-mode: lax
          files: ["**/internal/output/**", "!$test"]
          deny: [{pkg: github.com/bootvet/bootvet/internal/editor, desc: it is a later stage}]
        protocol:
          list-mode: lax
          files: ["!$test", "!**/internal/editor/lsp/**"]
          deny: [{pkg: github.com/sourcegraph/jsonrpc2, desc: only internal/editor/lsp knows the protocol}]
        shell:
          list-mode: lax
          files: ["!$test", "!**/internal/text/shell/**", "!**/internal/program/format/script/**"]
          deny: [{pkg: mvdan.cc/sh, desc: ask internal/text/shell what a script does}]
        formats:
          list-mode: lax
          files: ["**/internal/program/format/*/*.go", "!$test"]
          deny: [{pkg: github.com/bootvet/bootvet/internal/program/format, desc: what groups of formats share belongs in format/check}]
          allow:
            - github.com/bootvet/bootvet/internal/program/format/check
        testkit:
          list-mode: lax
          files: ["!$test", "!**/internal/testkit/**"]
          deny: [{pkg: github.com/bootvet/bootvet/internal/testkit, desc: it is for tests}]
  exclusions:
    rules:
      # Tests hold misspellings on purpose, and tables with a case on each line.
      - {path: _test\.go, linters: [lll, misspell, forbidigo]}
      # These own the boundary, or touch only what the user named.
      - path: ^(cmd|tools|internal/(testkit|load/boundary|base/(atomicfile|folder)|output/baseline))/|^internal/output/inspect/extract\.go
        linters: [forbidigo]
run:
  build-tags: [apiserver, upstream]
  allow-parallel-runners: true
