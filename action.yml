name: git-rework digest
description: Reports which recent commits were rewritten after landing, in the job summary and as a page
branding:
  icon: git-commit
  color: purple

inputs:
  days:
    description: Report on the commits whose window closed in the last this many days
    default: "7"
  path:
    description: The checkout to analyse
    default: .
  args:
    description: Further flags for `git rework report`, parted by white space
    default: ""
  strict:
    description: Fail when data is missing. No rate ever fails the job
    default: "true"
  artifact:
    description: The name of the artifact that holds the page
    default: rework

outputs:
  page:
    description: The path of the page
    value: ${{ steps.digest.outputs.page }}
  markdown:
    description: The path of the Markdown, for a comment or a chat message
    value: ${{ steps.digest.outputs.markdown }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.* cli lib -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - id: program
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/git-rework/bin
        key: git-rework-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    # Built outside the checkout, so that nothing in the analysed repository chooses a toolchain or a program.
    - if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path cli --root "$RUNNER_TEMP/git-rework"

    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/git-rework/cache
        key: git-rework-diffs-${{ runner.os }}-${{ github.run_id }}
        restore-keys: git-rework-diffs-${{ runner.os }}-

    - id: digest
      shell: bash
      env:
        REWORK_PROGRAM: ${{ runner.temp }}/git-rework/bin/git-rework
        REWORK_DAYS: ${{ inputs.days }}
        REWORK_PATH: ${{ inputs.path }}
        REWORK_ARGS: ${{ inputs.args }}
        REWORK_STRICT: ${{ inputs.strict }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/digest.sh"

    - if: ${{ !cancelled() && steps.digest.outputs.page != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.digest.outputs.page }}
