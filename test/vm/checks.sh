# shellcheck shell=bash
# Runs as root inside the machine that test/vm/service boots. Each step builds on those before it.
set -Eeuo pipefail
trap '((BASH_SUBSHELL)) || report "line $LINENO: $BASH_COMMAND"' ERR
# It must never run on a real host, whose service and configuration it would wreck.
[[ $(</proc/cmdline) == *systemd.wants=checks.service* ]] || exit 2

file=/etc/admitd/admitd.yaml
position=x/admittance/outputPVA/position
dead_zone=x/admittance/measuredTorqueDeadZone

report() {
    echo "FAILED at $1"
    journalctl --no-pager -n 40 -u 'admitd*'
}
step() { echo "[$SECONDS s] $1"; }
fails() { ! "$@" >/dev/null 2>&1; }
ctl() { admitctl --runtime-dir /run/admitd "$@"; }
show() { systemctl show --value -p "$1" "${2:-admitd}"; }
# prints PATTERN COMMAND...: its whole output matches.
prints() { [[ $("${@:2}" 2>/dev/null) =~ ^($1)$ ]]; }
logged() { journalctl -q -t admitd -p "$1..$1" -o cat | grep -- "$2" >/dev/null; }
as_visitor() { setpriv --reuid nobody --regid nogroup --groups "$1" "${@:2}"; }
modbus() { mbpoll -q -1 -0 -B -o 10 -t "$1" -r "$2" 192.0.2.1 -- "${@:3}"; }

eventually() {
    local give_up=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < give_up)) || return 1
        sleep 0.3
    done
}

step "Installing enables and starts it, on loopback only"
dpkg -i old.deb >/dev/null
prints enabled systemctl is-enabled admitd
prints active show ActiveState
prints 'Axes: 1 waiting' show StatusText
prints 'LISTEN +0 +[0-9]+ +127.0.0.1:1502 +[^ ]+ *' ss -Hltn

step "The tick is SCHED_FIFO as the service user, with locked memory and the wake latency held"
pid=$(show MainPID)
ps -L -o comm=,user=,class=,rtprio= -p "$pid" | grep -E '^tick +admitd +FF +80$'
grep -E '^VmLck:\s+[1-9]' "/proc/$pid/status"
grep -E '^CapEff:\s+0+400$' "/proc/$pid/status"
prints ' *0' od -An -td4 -N4 /dev/cpu_dma_latency

step "Members of its group may use it, and others may not"
prints 0 as_visitor admitd admitctl get x/state
fails as_visitor users admitctl get x/state

step "A bad configuration fails the start, says why, and is not tried again"
sed 's/massLookup/masLookup/' machine.yaml >$file
fails systemctl restart admitd
eventually logged err "admitd.yaml:.*masLookup"
attempt=$(show InvocationID)
sleep 5 # more than twice RestartSec
prints failed show ActiveState
prints "$attempt" show InvocationID

step "An address that comes late is tried again, and port 502 works"
cp machine.yaml $file
fails systemctl start admitd
eventually logged err 'cannot listen on 192.0.2.1'
ip address add 192.0.2.1/32 dev lo
eventually prints active show ActiveState
eventually logged info 'is ready'

step "Instances run beside it: shared memory for another group, a device by name, a 1 s period"
cp second.yaml /etc/admitd/
sed 's/^period: .*/period: 1s/; s/192.0.2.1:502/1503/' machine.yaml >/etc/admitd/slow.yaml
mkdir /etc/systemd/system/admitd@second.service.d
printf '[Service]\nSupplementaryGroups=users\n' >/etc/systemd/system/admitd@second.service.d/group.conf
systemctl enable -q --now admitd@second admitd@slow
slow_pid=$(show MainPID admitd@slow)
eventually prints '123\.45.*' \
    admitctl --runtime-dir /run/admitd-second get x/admittance/actuatorVirtualMass
prints 'x moved to 0\.0*[1-9].*' as_visitor users ./push_shm /run/admitd-second
systemctl reload admitd@second

step "mbpoll moves the axis"
modbus 4:float 1016 0 >/dev/null
modbus 4:float 1002 -5 >/dev/null
modbus 4 1000 1 >/dev/null
eventually prints '.*\[1052\]:\s+0\.[1-9].*' modbus 4:float 1052
eventually prints 'Axes: 1 running' show StatusText

step "A good reload takes effect, and a bad one fails and changes nothing"
pid=$(show MainPID)
sed -i 's/DeadZone: 0.5/DeadZone: 0.7/' $file
systemctl reload admitd
prints 0.7 ctl get $dead_zone
sed -i 's/DeadZone: 0.7/DeadZone: -1/' $file
fails systemctl reload admitd
eventually logged err 'measuredTorqueDeadZone'
prints 0.7 ctl get $dead_zone
prints 1 ctl get x/state
prints "$pid" show MainPID
sed -i 's/DeadZone: -1/DeadZone: 0.7/' $file
systemctl reload admitd

step "The watchdog restarts a frozen process, which holds its setpoint with fault 3"
modbus 4:float 1002 0 >/dev/null
eventually prints '0|.*e-[1-9][0-9]+' ctl get x/admittance/outputPVA/velocity
before=$(printf %.6f "$(ctl get $position)")
kill -STOP "$pid"
eventually fails prints "$pid|0" show MainPID
eventually prints 3 ctl get x/fault
journalctl -q -u admitd | grep 'Watchdog timeout' >/dev/null
prints 1 ctl get x/valid
prints "$before" printf %.6f "$(ctl get $position)"
echo "held at $before"

step "systemd understands every line of the units, and rates their exposure 2.0 or less"
[[ -z $(systemd-analyze verify --man=no admitd.service admitd@any.service 2>&1) ]]
for unit in admitd admitd@second; do
    systemd-analyze security --threshold=20 "$unit" | tail -n 1
done

step "An upgrade leaves a moving axis alone, and keeps the configuration and the set values"
ctl set x/admittance/massLookup/y 3 >/dev/null
ctl clear x >/dev/null
modbus 4:float 1002 -5 >/dev/null
modbus 4 1000 0 >/dev/null
modbus 4 1000 1 >/dev/null
eventually prints 1 ctl get x/state
pid=$(show MainPID)
cp $file edited.yaml
dpkg -i new.deb | grep 'keeps running the old version'
prints "$pid" show MainPID
prints 1 ctl get x/state
cmp $file edited.yaml

step "A long stop ramps to its end, and the new version starts with the set values"
ctl set x/stopTime 8s >/dev/null # longer than the watchdog
began=$SECONDS
systemctl stop admitd
((SECONDS - began >= 8))
prints success show Result
systemctl start admitd
prints 0 ctl get x/fault
prints 3 ctl get x/admittance/massLookup/y
prints 0.7 ctl get $dead_zone
prints "$slow_pid" show MainPID admitd@slow

step "Removal stops everything and keeps the data, and a purge leaves only what the user added"
dpkg -r admitd >/dev/null
fails pgrep -x admitd
cmp $file edited.yaml
grep -rq massLookup /var/lib/admitd
rm -r /etc/admitd/{second,slow}.yaml /etc/systemd/system/admitd@second.service.d
dpkg -P admitd >/dev/null
left=$(find /etc /run /usr /var -name '*admit*' ! -path '/run/udev/*')
echo "Left behind: ${left:-nothing}"
[[ -z $left ]]

echo "All checks passed in $SECONDS s"
