name: bootvet
description: Tell why a node will not boot, from its Ignition configs, Butane sources and MachineConfigs.
branding:
  icon: check-circle
  color: green
inputs:
  paths:
    description: The files and folders to check, one a line.
    default: .
  flags:
    description: More flags for bootvet check, split at white space, such as --baseline .bootvet-baseline.json.
    default: ""
  base:
    description: A Git revision that is in the clone. If it is given, what changes since then is written to the job's summary.
    default: ""
  fail-on-action:
    description: With base, the least action that fails the job, such as reboot. So does a change that cannot be compared.
    default: ""
  diff-flags:
    description: More flags for bootvet diff, split at white space, such as --one-cluster.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - name: Build bootvet
      id: build
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/bootvet" ./cmd/bootvet
    - name: Check
      shell: bash
      # The inputs come as variables, so that the shell never reads them as code.
      env:
        BOOTVET_PATHS: ${{ inputs.paths }}
        BOOTVET_FLAGS: ${{ inputs.flags }}
      run: |
        read -ra words <<<"${BOOTVET_FLAGS//$'\n'/ } --"
        while read -r path; do
          if [ -n "$path" ]; then words+=("$path"); fi
        done <<<"$BOOTVET_PATHS"
        "$RUNNER_TEMP/bootvet" check --format github "${words[@]}"
    - name: Plan
      # It also runs when the check has findings.
      if: ${{ !cancelled() && steps.build.outcome == 'success' && inputs.base != '' }}
      shell: bash
      env:
        BOOTVET_PATHS: ${{ inputs.paths }}
        BOOTVET_FLAGS: ${{ inputs.diff-flags }}
        BOOTVET_BASE: ${{ inputs.base }}
        BOOTVET_ACTION: ${{ inputs.fail-on-action }}
      run: |
        read -ra words <<<"${BOOTVET_FLAGS//$'\n'/ } --"
        if [ -n "$BOOTVET_ACTION" ]; then words=("--fail-on-action=$BOOTVET_ACTION" "${words[@]}"); fi
        while read -r path; do
          if [ -n "$path" ]; then words+=("$path"); fi
        done <<<"$BOOTVET_PATHS"
        "$RUNNER_TEMP/bootvet" diff --format markdown "--base=$BOOTVET_BASE" "${words[@]}" | tee -a "$GITHUB_STEP_SUMMARY"
