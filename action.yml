name: sqlimpact
description: Say what a pull request means for a dbt project, and validate only the models that it can change.

inputs:
  command:
    description: diff, which needs no warehouse, or validate.
    default: diff
  project-dir:
    description: The folder of dbt_project.yml. By default it is found in the repository.
    default: ""
  fail-on:
    description: The levels that fail the step, separated by commas. By default, those in sqlimpact.yml, or error.
    default: ""
  args:
    description: Further flags for the command. Quotes group words; nothing is expanded.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  id:
    description: A name for the comment and the artifact. Needed when a pull request runs the action more than once.
    default: ""
  token:
    description: The token that comments.
    default: ${{ github.token }}
  slack-webhook:
    description: The address of a Slack incoming webhook, which is alerted when the run does not pass.
    default: ""
  publish:
    description: The path of a report.json from another run. If set, it is published and nothing is analysed.
    default: ""
  binary:
    description: The path of an installed sqlimpact. By default it is built from this action's source, and cached.
    default: ""

outputs:
  verdict:
    description: passed, failed or incomplete.
    value: ${{ steps.publish.outputs.verdict }}
  summary:
    description: The verdict in one line.
    value: ${{ steps.publish.outputs.summary }}
  selector:
    description: The models to validate and to build, for dbt's --select. With none, it selects nothing.
    value: ${{ steps.publish.outputs.selector }}
  count:
    description: How many models the selector picks.
    value: ${{ steps.publish.outputs.count }}
  reports:
    description: The folder that holds report.json, report.html and junit.xml.
    value: ${{ steps.analyse.outputs.reports }}

runs:
  using: composite
  steps:
    # hashFiles() sees only the workspace, and an action's source lies outside it.
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find go.mod go.sum cmd internal classify lineage manifest parser -type f -print0 | sort -z | xargs -0 shasum -a 256 | shasum -a 256)
        echo "key=sqlimpact-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-${digest%% *}" >> "$GITHUB_OUTPUT"
        echo "binary=$RUNNER_TEMP/sqlimpact-bin/sqlimpact" >> "$GITHUB_OUTPUT"

    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.source.outputs.binary }}
        key: ${{ steps.source.outputs.key }}

    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        BINARY: ${{ steps.source.outputs.binary }}
      run: GOBIN=$(dirname "$BINARY") make -C "$GITHUB_ACTION_PATH" install

    # Saved at once, since a cache is not saved at the end of a job that fails the gate.
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.source.outputs.binary }}
        key: ${{ steps.source.outputs.key }}

    # The pull request's SQL runs in this step, so it gets neither the token nor the webhook.
    - id: analyse
      if: inputs.publish == ''
      shell: bash
      env:
        BINARY: ${{ inputs.binary || steps.source.outputs.binary }}
        COMMAND: ${{ inputs.command }}
        PROJECT_DIR: ${{ inputs.project-dir }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGS: ${{ inputs.args }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/sqlimpact.XXXXXX")
        flags=(--output "json=$reports/report.json" --output "html=$reports/report.html" --output "junit=$reports/junit.xml")
        [ -z "$PROJECT_DIR" ] || flags+=(--project-dir "$PROJECT_DIR")
        [ -z "$FAIL_ON" ] || flags+=(--fail-on "$FAIL_ON")
        words=$(xargs printf '%s\n' <<< "$ARGS")
        while IFS= read -r word; do [ -z "$word" ] || flags+=("$word"); done <<< "$words"
        code=0
        "$BINARY" "$COMMAND" "${flags[@]}" || code=$?
        [ -f "$reports/report.json" ] || exit 2
        { echo "code=$code"; echo "reports=$reports"; echo "json=$reports/report.json"; } >> "$GITHUB_OUTPUT"

    - id: publish
      shell: bash
      env:
        BINARY: ${{ inputs.binary || steps.source.outputs.binary }}
        REPORT: ${{ inputs.publish || steps.analyse.outputs.json }}
        ID: ${{ inputs.id }}
        COMMENT: ${{ inputs.comment }}
        GITHUB_TOKEN: ${{ inputs.token }}
        SQLIMPACT_SLACK_WEBHOOK: ${{ inputs.slack-webhook }}
        ANALYSED: ${{ steps.analyse.outputs.code }}
      # After an analysis the verdict alone decides the job, so that an outage does not block a merge.
      run: |
        "$BINARY" publish --id "$ID" --comment="$COMMENT" -- "$REPORT" && exit
        [ -n "$ANALYSED" ] || exit 2
        echo "::warning title=sqlimpact::The report was not delivered everywhere. The log says why."

    - if: inputs.publish == ''
      uses: actions/upload-artifact@v4
      with:
        name: sqlimpact${{ inputs.id && '-' }}${{ inputs.id }}
        path: ${{ steps.analyse.outputs.reports }}
        overwrite: true

    - if: inputs.publish == ''
      shell: bash
      env:
        CODE: ${{ steps.analyse.outputs.code }}
      run: exit "$CODE"
