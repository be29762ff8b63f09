#!/usr/bin/env bash
# The body of action.yml. It exits as `flameline check` does.
set -euo pipefail

# The profiled command has no use for the token.
token="${GH_TOKEN:-}"
unset GH_TOKEN

if ! command -v flameline >/dev/null; then
  # In the project's folder, its own toolchain and Cargo settings would hold for this build too.
  (cd "$GITHUB_ACTION_PATH" && env -u RUSTUP_TOOLCHAIN cargo install --locked --quiet --root "$RUNNER_TEMP/flameline" --path daemon/cli)
  PATH="$RUNNER_TEMP/flameline/bin:$PATH"
fi

# A pull request is checked out as merged into its branch's tip, which may be newer than the event's base.
mapfile -t parents < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
if [ -n "$PULL_REQUEST" ] && [ "${#parents[@]}" = 2 ] && [ "$(git rev-parse HEAD)" != "${PULL_REQUEST_HEAD:-}" ] &&
  [ "$INPUT_BASE" = "${PULL_REQUEST_BASE:-$INPUT_BASE}" ]; then
  INPUT_BASE=${parents[0]}
fi

# A workflow's checkout holds one commit, unless it asks for more. A depth would make a full clone shallow.
is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }
has_base() { git rev-parse --quiet --verify --end-of-options "$INPUT_BASE^{commit}" >/dev/null; }
fetch() {
  local depth=()
  if is_shallow; then depth=("$1"); fi
  git fetch --quiet --no-tags "${depth[@]}" --end-of-options origin "${@:2}"
}
wanted=()
if ! has_base && fetch --depth=1 "${INPUT_BASE#origin/}" 2>/dev/null; then
  INPUT_BASE=$(git rev-parse FETCH_HEAD)
fi
# The baseline is where HEAD left the base, so the history must reach back that far.
for depth in --deepen=1 --deepen=100 --unshallow; do
  if ! is_shallow || git merge-base --end-of-options HEAD "$INPUT_BASE" >/dev/null 2>&1; then break; fi
  if has_base; then wanted=("$(git rev-parse --verify --end-of-options "$INPUT_BASE^{commit}")"); fi
  fetch "$depth" "$(git rev-parse HEAD)" "${wanted[@]}" || break
done

flameline record --against="$INPUT_BASE" ${INPUT_BUILD:+"--build=$INPUT_BUILD"} -- "$INPUT_COMMAND"

check=(flameline check .flameline/runs --max-increase="$INPUT_MAX_INCREASE")
report="$RUNNER_TEMP/flameline.md"
rm -f "$report"
status=0
"${check[@]}" --format markdown -o "$report" || status=$?
# With no report, the check has said why there was nothing to check.
if [ ! -s "$report" ]; then
  echo "outcome=undecided" >>"$GITHUB_OUTPUT"
  exit "$status"
fi
"${check[@]}" --format github 2>/dev/null || true
cat "$report" >>"$GITHUB_STEP_SUMMARY"

outcomes=(passed failed undecided)
echo "outcome=${outcomes[status]}" >>"$GITHUB_OUTPUT"
if [ "$INPUT_COMMENT" = true ] && [ -n "$PULL_REQUEST" ]; then
  GH_TOKEN="$token" gh pr comment "$PULL_REQUEST" --body-file "$report" ||
    echo "::warning title=Flameline::Cannot comment on the pull request; the report is in the job's summary."
fi
exit "$status"
