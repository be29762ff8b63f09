# Stands in for `node` during a run. The recorder puts two variables above this: the `option` that loads its script,
# and the `usual_node` that the PATH led to before.
case "${NODE_OPTIONS-}" in
  *"$option"*) ;;
  *) export NODE_OPTIONS="$option ${NODE_OPTIONS-}" ;;
esac
set -f
IFS=:
for folder in $PATH; do
  # A version manager's `node` may lead back here, so only the folders after this one count.
  if [ "$folder/node" = "$0" ]; then
    is_past=yes
  elif [ -n "${is_past-}" ] && [ -f "$folder/node" ] && [ -x "$folder/node" ]; then
    exec "$folder/node" "$@"
  fi
done
# A script may remember where `node` is, and start it with another PATH.
[ -n "${is_past-}" ] || exec "$usual_node" "$@"
echo "node: not found" >&2
exit 127
