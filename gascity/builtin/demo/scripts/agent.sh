#!/bin/sh
# Stands in for a model: it gets a prompt on stdin, edits files in its run's worktree and commits.
set -eu
prompt=$(cat)

commit() {
    # Parallel steps share the worktree, and so take turns at its index.
    until mkdir "$GC_CITY/git-turn" 2>/dev/null; do sleep 0.1; done
    trap 'rmdir "$GC_CITY/git-turn"' EXIT
    git add "$1"
    git commit --quiet --message "$2" -- "$1"
}

sleep 0.5
case $GC_STEP_ID in
implement)
    case $prompt in
    *'expected "Hello, world!"'*)
        echo 'echo "Hello, ${1:-world}!"' >greet.sh
        commit greet.sh "Greet the world when there is no name"
        ;;
    *)
        echo 'echo "Hello, $1!"' >greet.sh
        commit greet.sh "Greet by name"
        ;;
    esac
    ;;
document)
    echo 'Give a name to be greeted by it: `sh greet.sh Ada`.' >>README.md
    commit README.md "Document the name argument"
    ;;
fetch)
    if [ "$GC_ATTEMPT" = 1 ]; then
        echo "pretending that the network is down" >&2
        exit 75
    fi
    git log --format=%an | sort -u >CONTRIBUTORS
    commit CONTRIBUTORS "List the contributors"
    ;;
release)
    echo "$prompt" | sed -n 's/^# Your step: Release //p' >VERSION
    commit VERSION "Release $(cat VERSION)"
    ;;
esac
