name: git-rework
description: Says what a pull request would undo, or which recent commits were rewritten after landing
branding:
  icon: git-commit
  color: purple

inputs:
  mode:
    description: "`digest` reports on landed commits, and `check` on the pull request"
    default: digest
  path:
    description: The checkout to analyse
    default: .
  args:
    description: Further flags for `git rework report` or `git rework check`, parted by white space
    default: ""
  days:
    description: In a digest, report on the commits whose window closed in the last this many days
    default: "7"
  strict:
    description: In a digest, fail when data is missing. No rate ever fails the job
    default: "true"
  upload:
    description: In a digest, upload the page as an artifact. Enterprise Server never does
    default: "true"
  artifact:
    description: The name of that artifact
    default: rework
  fail-on-undo:
    description: In a check, fail when the pull request undoes landed work without saying so
    default: "false"
  program:
    description: The path of an installed git-rework. Without it, the Action builds its own
    default: ""

outputs:
  page:
    description: The path of a digest's page
    value: ${{ steps.run.outputs.page }}
  markdown:
    description: The path of the Markdown, for a comment or a chat message
    value: ${{ steps.run.outputs.markdown }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/integrations/github/source.sh"

    - id: program
      if: inputs.program == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/git-rework/bin
        key: git-rework-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    # Built outside the checkout, so that the analysed repository chooses no toolchain or program.
    - id: build
      if: inputs.program == '' && steps.program.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --force --path cli --root "$RUNNER_TEMP/git-rework"

    # actions/cache itself saves only when the whole job succeeds.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/git-rework/bin
        key: ${{ steps.program.outputs.cache-primary-key }}

    - id: diffs
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/git-rework/cache
        key: git-rework-diffs-${{ runner.os }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: git-rework-diffs-${{ runner.os }}-

    - id: run
      shell: bash
      env:
        REWORK_MODE: ${{ inputs.mode }}
        REWORK_PROGRAM: ${{ inputs.program || format('{0}/git-rework/bin/git-rework', runner.temp) }}
        REWORK_PATH: ${{ inputs.path }}
        REWORK_ARGS: ${{ inputs.args }}
        REWORK_DAYS: ${{ inputs.days }}
        REWORK_STRICT: ${{ inputs.strict }}
        REWORK_FAIL_ON_UNDO: ${{ inputs.fail-on-undo }}
        REWORK_BASE: ${{ github.event.pull_request.base.ref }}
        REWORK_HEAD: ${{ github.event.pull_request.head.sha }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/run.sh"

    - if: ${{ !cancelled() && steps.run.outputs.markdown != '' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/git-rework/cache
        key: ${{ steps.diffs.outputs.cache-primary-key }}

    # Enterprise Server cannot take artifacts from any version of this action that runs on Node 24.
    - if: >-
        ${{ !cancelled() && steps.run.outputs.page != '' && inputs.upload == 'true'
        && (github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com')) }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.run.outputs.page }}
