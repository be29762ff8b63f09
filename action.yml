name: Flameline
description: Records a command before and after a pull request, and fails on the edit that made it slower.
inputs:
  command:
    description: The command to profile, such as `npm test`.
    required: true
  base:
    description: The revision to compare with, from where HEAD left it. By default, the pull request's base.
    default: ${{ github.event.pull_request.base.sha || 'HEAD^' }}
  build:
    description: A shell command to run once on each side first.
    default: ""
  max-increase:
    description: The most that the change may cost, in per cent of the base's total.
    default: "5"
  working-directory:
    description: The project's folder.
    default: .
  comment:
    description: Whether to post the report on the pull request, which needs `pull-requests` write permission.
    default: "false"
outputs:
  outcome:
    description: passed, failed or undecided.
    value: ${{ steps.check.outputs.outcome }}
runs:
  using: composite
  steps:
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_MAX_INCREASE: ${{ inputs.max-increase }}
        INPUT_COMMENT: ${{ inputs.comment }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        GH_TOKEN: ${{ inputs.comment == 'true' && github.token || '' }}
