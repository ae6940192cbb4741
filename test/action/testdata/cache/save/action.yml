name: Stand-in for actions/cache/save
description: It fails where GitHub would refuse the entry with a warning.
inputs:
  path: { description: One file., required: true }
  key: { description: The exact key., required: true }
runs:
  using: composite
  steps:
    - shell: bash
      env: { FILE: "${{ inputs.path }}", KEY: "${{ inputs.key }}" }
      run: |
        [[ -n $KEY && $GITHUB_EVENT_NAME != issue_comment && ! -e $STAND_INS/cache/$GITHUB_REF/$KEY ]]
        mkdir -p "$STAND_INS/cache/$GITHUB_REF"
        cp "$FILE" "$STAND_INS/cache/$GITHUB_REF/$KEY"
