#!/bin/sh
# Stands in for `node` during a profiled run. The recorder fills in the option that loads its preload.
preload=PRELOAD
case "${NODE_OPTIONS-}" in
  *"$preload"*) ;;
  *) export NODE_OPTIONS="$preload ${NODE_OPTIONS-}" ;;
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
echo "node: not found" >&2
exit 127
