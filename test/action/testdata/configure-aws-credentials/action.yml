name: Stand-in for aws-actions/configure-aws-credentials
description: It hands out a role's credentials only if the test has put them there for this job.
inputs:
  aws-region: { description: The region., required: true }
  role-to-assume: { description: The role's ARN., required: true }
runs:
  using: composite
  steps:
    - shell: bash
      env: { REGION: "${{ inputs.aws-region }}", ROLE: "${{ inputs.role-to-assume }}" }
      run: |
        [[ -n $REGION && $ROLE == "$(cat "$STAND_INS/trusting-role")" ]]
        echo "AWS_REGION=$REGION" | cat - "$STAND_INS/credentials" >>"$GITHUB_ENV"
