# shellcheck shell=bash
# Throw-away Debian roots, of the host's release and from the host's mirror. Source it.

# isolate SECONDS: starts the script again as root, under a time limit and in namespaces of its
# own, so that no mount or process outlives it. $work is a folder that goes when it ends.
isolate() {
    work=build/vm/$(basename "$0")
    [[ -v ADMITD_ISOLATED ]] && return
    local as_root=() status=0
    ((EUID == 0)) || as_root=(sudo)
    mkdir -p build/vm
    "${as_root[@]}" rm -rf --one-file-system "$work"
    "${as_root[@]}" env ADMITD_ISOLATED=1 timeout --foreground --signal=KILL "$1" \
        unshare --mount --pid --mount-proc --kill-child "test/vm/$(basename "$0")" || status=$?
    ((status != 137)) || echo "$0: gave up after $1 s" >&2
    "${as_root[@]}" rm -rf --one-file-system "$work"
    exit "$status"
}

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)

host_mirror() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' "Codename: $release" | sed -n 1p
}

# How apt reaches the mirror: proxies, retries, time-outs.
host_apt_settings() {
    apt-config dump | grep -E '^Acquire::(https?::|Check-|Retries)' || true
}

# cached NAME DIR COMMAND...: fills DIR from an archive of an earlier run, or else by the command.
cached() {
    local archive=build/vm/$release-$1.tar root=$2
    shift 2
    mkdir -p "$root"
    if [[ -f $archive ]]; then
        tar -xf "$archive" --numeric-owner -C "$root"
    else
        "$@"
        tar -cf "$archive.new" --numeric-owner -C "$root" .
        mv "$archive.new" "$archive"
    fi
}

bootstrap() {
    local root=$1 mirror proxy=${http_proxy:-}
    mirror=$(host_mirror)
    if [[ -z $mirror ]]; then
        echo "$0: apt knows no Debian mirror for '$release'; on Debian, run apt-get update" >&2
        return 1
    fi
    eval "$(apt-config shell proxy "Acquire::${mirror%%:*}::Proxy")"
    echo "Bootstrapping Debian $release..."
    http_proxy=$proxy https_proxy=$proxy \
        debootstrap --variant=minbase "$release" "$root" "$mirror" >/dev/null
    rm -f "$root"/var/cache/apt/archives/*.deb
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/throw-away"
}

# bare_root DIR: nothing but Debian's essential packages and apt.
bare_root() { cached bare "$1" bootstrap "$1"; }

# in_root DIR COMMAND...: with the host's network and none of its environment.
in_root() {
    cp -L /etc/resolv.conf /etc/hosts "$1/etc/"
    host_apt_settings >"$1/etc/apt/apt.conf.d/host"
    # The root is made a mount point, or nothing inside could have a mount namespace of its own.
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --mount sh -ec 'mount --bind "$1" "$1"
        mount -t proc proc "$1/proc"
        mount -t sysfs -o ro sysfs "$1/sys"
        mount --rbind /dev "$1/dev"
        mount -t tmpfs tmpfs "$1/dev/shm"
        exec chroot "$@"' sh "$1" \
        env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
        ${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"} "${@:2}"
}
