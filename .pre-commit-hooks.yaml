# Both hooks check every cluster that the given files reach. One process gets them all, so that no cluster is checked twice.
# A name that starts with a dash would be taken for a flag.
- id: bootvet
  name: bootvet
  description: Tell why a node will not boot. pre-commit builds bootvet with Go.
  entry: bootvet check --changed
  language: golang
  exclude: ^-
  require_serial: true
  always_run: true
- id: bootvet-system
  name: bootvet
  description: Tell why a node will not boot, with the bootvet that is on PATH.
  entry: bootvet check --changed
  language: system
  exclude: ^-
  require_serial: true
  always_run: true
