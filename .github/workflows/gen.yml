name: Generate tests

on:
  workflow_dispatch:
    inputs:
      spec:
        description: Path of a .c2po or .mltl file in this repository
        required: true
      strategy:
        description: Categories, with commas (basic, atoms, edge, error, integration)
        default: all
      mission-time:
        description: The value of M, if the spec uses it
      out:
        description: Folder for the suites (default generated/NAME)

permissions:
  contents: write
  pull-requests: write

jobs:
  generate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # Inputs reach the shell only as variables, so nothing in them is run.
    env:
      SPEC: ${{ inputs.spec }}
      STRATEGY: ${{ inputs.strategy }}
      MISSION_TIME: ${{ inputs.mission-time }}
      OUT: ${{ inputs.out }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install .
      - name: Generate the suites, run them and stage them
        run: |
          name=$(basename -- "$SPEC")
          out=${OUT:-generated/${name%.*}}
          mltlkit gen --out="$out" --strategy="${STRATEGY:-all}" --pytest \
            ${MISSION_TIME:+"--mission-time=$MISSION_TIME"} -- "$SPEC" > "$RUNNER_TEMP/summary.md"
          cat "$RUNNER_TEMP/summary.md" >> "$GITHUB_STEP_SUMMARY"
          r2u2test --root="$out" --resultsdir="$RUNNER_TEMP/results" all
          git --literal-pathspecs add -- "$out"
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          branch="generated-tests/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          title="Add generated tests for $SPEC"
          git switch --create "$branch"
          git -c user.name="github-actions[bot]" \
            -c user.email="41898282+github-actions[bot]@users.noreply.github.com" commit --message "$title"
          git push origin "$branch"
          printf '\nThe tests do not start on this pull request by themselves: close and reopen it.\n' \
            >> "$RUNNER_TEMP/summary.md"
          gh pr create --base "$GITHUB_REF_NAME" --head "$branch" --title "$title" \
            --body-file "$RUNNER_TEMP/summary.md"
