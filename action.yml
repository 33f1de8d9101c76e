name: gfxstack
description: Lint ROCm recipes, check that an image serves the named AMD GPUs, and upload the findings as SARIF

inputs:
  recipes:
    description: Dockerfiles, definitions or folders to lint, one on each line
  image:
    description: An image to check, named as for gfxstack check
  gpu:
    description: The GPUs that it must serve (default, those in its label)
  baseline:
    description: A JSON report of check, whose findings in the image are accepted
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
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        RELEASE_REPOSITORY: ${{ github.action_repository }}
        RELEASE_TAG: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
    - if: ${{ !cancelled() && inputs.upload == 'true' && steps.run.outputs.lint }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.lint }}
        category: gfxstack-lint
    - if: ${{ !cancelled() && inputs.upload == 'true' && steps.run.outputs.check }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.check }}
        category: gfxstack-check
