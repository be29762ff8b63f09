#!/usr/bin/env bash
# The body of action.yml. It exits as `flameline check` does.
set -euo pipefail

# The profiled command has no use for the token.
token="${GH_TOKEN:-}"
unset GH_TOKEN

if ! command -v flameline >/dev/null; then
  cargo install --locked --quiet --root "$RUNNER_TEMP/flameline" --path "$GITHUB_ACTION_PATH/daemon/cli"
  PATH="$RUNNER_TEMP/flameline/bin:$PATH"
fi

# A workflow's checkout holds one commit, unless it asks for more.
has_base() { git rev-parse --quiet --verify --end-of-options "$INPUT_BASE^{commit}" >/dev/null; }
if ! has_base; then
  git fetch --quiet --depth=1 --end-of-options origin "$INPUT_BASE" 2>/dev/null && INPUT_BASE=$(git rev-parse FETCH_HEAD) ||
    git fetch --quiet --deepen=1
fi

flameline record --against="$INPUT_BASE" ${INPUT_BUILD:+"--build=$INPUT_BUILD"} -- "$INPUT_COMMAND"

check=(flameline check .flameline/runs --max-increase="$INPUT_MAX_INCREASE")
report="$RUNNER_TEMP/flameline.md"
rm -f "$report"
status=0
"${check[@]}" --format markdown -o "$report" || status=$?
# With no report, the check has said what was wrong with its input.
[ -s "$report" ] || exit "$status"
"${check[@]}" --format github 2>/dev/null || true
cat "$report" >>"$GITHUB_STEP_SUMMARY"

outcomes=(passed failed undecided)
echo "outcome=${outcomes[status]}" >>"$GITHUB_OUTPUT"
if [ "$INPUT_COMMENT" = true ] && [ -n "$PULL_REQUEST" ]; then
  GH_TOKEN="$token" gh pr comment "$PULL_REQUEST" --body-file "$report" ||
    echo "::warning title=Flameline::Cannot comment on the pull request; the report is in the job's summary."
fi
exit "$status"
