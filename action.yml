name: occ
description: Check an OpenClaw config, test who it lets reach what, and show what a pull request changes
branding:
  icon: check-circle
  color: blue

inputs:
  config:
    description: The config's path in the repository
    default: openclaw.json
  target:
    description: Who will run the config, openclaw or engine. If empty, the file's own comment says
    default: ""
  strict:
    description: Whether warnings fail the step too
    default: "false"
  expectations:
    description: A file of assertions for occ test
    default: ""
  sarif-file:
    description: Where to write the findings as SARIF, for code scanning
    default: ""
  base:
    description: The commit to compare the config with. The difference goes to the job's summary
    default: ${{ github.event.pull_request.base.sha }}

outputs:
  changed:
    description: Whether routing or access differs from the base; empty if nothing was compared
    value: ${{ steps.run.outputs.changed }}
  diff-file:
    description: A file that holds the difference as Markdown
    value: ${{ steps.run.outputs.diff-file }}

runs:
  using: composite
  steps:
    - name: Build occ
      shell: bash
      run: '"$GITHUB_ACTION_PATH/bootstrap" occ'
    - name: Run occ
      id: run
      shell: bash
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_EXPECTATIONS: ${{ inputs.expectations }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_BASE: ${{ inputs.base }}
      run: PATH="$GITHUB_ACTION_PATH/build-occ:$PATH" "$GITHUB_ACTION_PATH/packaging/run-action"
