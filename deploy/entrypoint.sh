#!/bin/sh
# Runs a container's command. Started as root, it first gives up every privilege and becomes the
# owner of /data, so that what a job writes in a host's folder belongs to that folder's owner.
set -eu

[ "$(id -u)" = 0 ] || exec tini -- "$@"

owner=$(stat -c %u:%g /data)
as() {
  who=$1
  shift
  exec setpriv --reuid "${who%:*}" --regid "${who#*:}" --clear-groups \
    --inh-caps=-all --bounding-set=-all --no-new-privs "$@"
}

# Docker Desktop shows a shared folder as root's, but lets anyone write there as the host's user.
if [ "${owner%:*}" = 0 ] && (as 10001:10001 test -w /data); then owner=10001:10001; fi

for volume in /run/millrace /var/cache/millrace /var/lib/millrace; do
  if [ -w $volume ] && [ "$(stat -c %u:%g $volume)" != "$owner" ]; then chown -R "$owner" $volume; fi
done
as "$owner" tini -- "$@"
