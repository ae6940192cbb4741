name: Stand-in for actions/cache/restore
description: Like GitHub, it offers a job what was saved on its own ref or on the default branch.
inputs:
  path: { description: One file., required: true }
  key: { description: The exact key., required: true }
outputs:
  cache-hit: { description: Empty on a miss., value: "${{ steps.restore.outputs.hit }}" }
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env: { FILE: "${{ inputs.path }}", KEY: "${{ inputs.key }}" }
      run: |
        [[ $FILE == /* && -n $KEY && $KEY != *,* && ${#KEY} -le 512 ]]
        for ref in "$GITHUB_REF" refs/heads/main; do
          if [[ -f $STAND_INS/cache/$ref/$KEY ]]; then
            cp "$STAND_INS/cache/$ref/$KEY" "$FILE"
            echo hit=true >>"$GITHUB_OUTPUT"
            break
          fi
        done
