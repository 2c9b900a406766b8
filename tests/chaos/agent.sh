#!/bin/sh
# Every agent, check, command step and order of a city under test: agent.sh WITNESS [LABEL ACTION]
# WITNESS is a directory outside the city's disk, so that no fault can falsify what is noted there.
witness=$1 label=$2 action=$3 key=$GC_BEAD_ID

note() {
    echo "$1 ${GC_PROCESS#*/.gc/} ${GC_ROOT_BEAD_ID:--} $key $label" >>"$witness/journal"
}

case $action in
"")
    while read -r first second third; do
        [ "$first $second" = "# Your" ] && mine=yes
        [ "$mine$first" = yeschaos: ] && label=$second.$GC_ATTEMPT action=$third && break
    done
    ;;
check-*) key=$key.check label=$label.$GC_ITERATION ;;
on-event) read -r event && key=${event#*'"subject": "'} && key=${key%%'"'*} ;;
on-time) key=firing-${GC_PROCESS##*/} ;;
esac

note launch
# Children inherit the lock, so it is free only when all of the last holder is gone.
exec 8>"$witness/locks/$key"
flock --nonblock 8 || note double
sleep "0.$(($$ % 7))"

# A careful agent tries again when its disk is full or its command is killed.
insist() { until "$@"; do sleep 0.2; done; }

commit() {
    here=$(git rev-parse --git-dir) && branch=$(git symbolic-ref HEAD) || return
    rm -f "$here/index.lock" "$here/HEAD.lock" "$(git rev-parse --git-common-dir)/$branch.lock"
    echo done >"item-$key" && git add "item-$key" || return
    git diff --cached --quiet || git commit --quiet --message "$key"
}

status=0
case $action in
pass | on-*) ;;
fail) status=1 ;;
flaky) [ "$GC_ATTEMPT" = 3 ] || status=75 ;;
check-second) [ "$GC_ITERATION" = 2 ] || status=1 ;;
check-never) status=1 ;;
linger) until [ -e "$witness/calm" ]; do sleep 0.3; done ;;
forever) sleep 86400 ;;
survey) insist bd update "$key" --set-metadata 'gc.output_json={"items":["x","y","z"]}' ;;
close) note closing && insist bd close "$key" && note closed && sleep 0.3 ;;
commit) insist commit ;;
count) set -- item-* && [ $# = 2 ] || status=1 ;;
*) note garbled && exit 1 ;;
esac
note effect
exit $status
