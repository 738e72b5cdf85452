#!/bin/sh
# A CI gate. It exits with 0 if every test passes, 1 if one fails, and 2 or 3 if the set-up is broken.
# Usage: gate.sh NEW_FOLDER [options of `anticarla run`]. The folder gets report.html and junit.xml.
here=$(dirname "$0")
out=${1:?name a new folder for the results}
shift
anticarla run "$here/scenarios/gate.sdl" --agent "$here/agent.yaml" --tests 10 --out "$out" --fail-on-findings "$@"
status=$?
if [ "$status" -le 1 ]; then
    anticarla export "$out" --format junit --out "$out/junit.xml" || exit
fi
exit "$status"
