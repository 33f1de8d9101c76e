name: gfxstack
description: Lint ROCm recipes, check and test that images serve the named AMD GPUs, and report the findings

inputs:
  recipes:
    description: Dockerfiles, definitions or folders to lint, one on each line
  image:
    description: The images to check, one on each line, named as for gfxstack check
  gpu:
    description: The GPUs that each image must serve (default, those in its label)
  pools:
    description: Node pools that each image must serve, as NAME=GPUS, one on each line
  test:
    description: Whether to also run each image's own ROCm on a stand-in for each GPU
    default: "false"
  baseline:
    description: A JSON report of check, whose findings are accepted
  lint-baseline:
    description: A JSON report of lint, whose findings are accepted
  fail-on:
    description: error or warning
    default: error
  upload:
    description: Whether to upload to code scanning, which needs the permission security-events write
    default: "true"

outputs:
  lint-sarif:
    description: The file with the findings of lint
    value: ${{ steps.run.outputs.lint }}
  check-sarif:
    description: The file with the findings of check
    value: ${{ steps.run.outputs.check }}

runs:
  using: composite
  steps:
    - id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
      env:
        RECIPES: ${{ inputs.recipes }}
        IMAGE: ${{ inputs.image }}
        GPU: ${{ inputs.gpu }}
        POOLS: ${{ inputs.pools }}
        TEST: ${{ inputs.test }}
        UPLOAD: ${{ inputs.upload }}
        BASELINE: ${{ inputs.baseline }}
        LINT_BASELINE: ${{ inputs.lint-baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        RELEASE_REPOSITORY: ${{ github.action_repository }}
        RELEASE_TAG: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
    - if: ${{ !cancelled() && steps.run.outputs.upload == 'true' && steps.run.outputs.lint }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.lint }}
        category: gfxstack-lint
    - if: ${{ !cancelled() && steps.run.outputs.upload == 'true' && steps.run.outputs.check }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.check }}
        category: gfxstack-check
