# Both hooks check folders and not changed files, since a mistake may lie between two files.
- id: bootvet
  name: bootvet
  description: Tell why a node will not boot. pre-commit builds bootvet with Go.
  entry: bootvet check
  language: golang
  pass_filenames: false
  always_run: true
- id: bootvet-system
  name: bootvet
  description: Tell why a node will not boot, with the bootvet that is on PATH.
  entry: bootvet check
  language: system
  pass_filenames: false
  always_run: true
