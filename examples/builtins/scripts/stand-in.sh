#!/bin/sh
# Plays the agent in the built-in formulas: the least that each step asks for.
set -e
task=$(sed -n '/^## What this run works on/,$s/^Bead \([^:]*\):.*/\1/p' | head -n 1)

change() {
    echo "$task" >> "$1"
    git add "$1"
    git commit -qm "Do $task"
}

case $GC_STEP_ID in
do-work)
    change "$task.txt"
    bd close "$task" ;;
implement)
    if bd show "$GC_ROOT_BEAD_ID" | grep -q mol-polecat-report; then
        bd update "$task" --append-notes "The project has $(git ls-files | wc -l) file(s)."
    else
        change "$task.txt"
    fi ;;
change-log)
    change CHANGES.md
    bd close "$task" ;;
commit-and-push)
    if [ -n "$(git remote)" ]; then git push -q origin HEAD:main; fi
    bd close "$task" ;;
submit | write-report)
    bd close "$task" ;;
review-lane-* | synthesize-review-quorum)
    bd update "$GC_BEAD_ID" --set-metadata 'gc.output_json={"verdict":"pass","findings":[]}' ;;
"$GC_ROOT_BEAD_ID") # A wisp is its own only step.
    change "$task.txt"
    gc gt done ;;
esac
