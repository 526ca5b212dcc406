# shellcheck shell=bash
# System packages, for scripts/setup.

apt_lists_are_fresh=false

apt_as_root() {
    if ((EUID == 0)); then
        DEBIAN_FRONTEND=noninteractive apt-get "$@"
    elif command -v sudo >/dev/null; then
        sudo env DEBIAN_FRONTEND=noninteractive apt-get "$@"
    else
        fail "there is no sudo here. Run this as root, then try again: apt-get $*"
    fi
}

apt_is_present() {
    command -v apt-get >/dev/null
}

apt_refresh() {
    if ! $apt_lists_are_fresh; then
        # One unreachable source fails the update, yet the others may offer all that is needed.
        apt_as_root update -qq || say "apt-get update failed; going on with the lists at hand."
        apt_lists_are_fresh=true
    fi
}

apt_offers() {
    apt_is_present && apt_refresh && [[ $(LC_ALL=C apt-cache policy "$1") == *"Candidate: "[0-9]* ]]
}

apt_ensure() {
    if ! apt_is_present; then
        say "this system has no apt, so install the equivalents of these yourself: $*"
        return
    fi
    local package missing=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) != *[ih]i* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]})); then
        say "installing with apt: ${missing[*]}"
        apt_refresh
        apt_as_root install -y -qq --no-install-recommends "${missing[@]}"
    fi
}

# .NET needs ICU, whose package has another name in each release of a distribution.
apt_ensure_icu() {
    if [[ $(/sbin/ldconfig -p) == *libicuuc.so.* ]]; then
        return
    fi
    local package=libicu
    if apt_is_present; then
        apt_refresh
        package=$(apt-cache pkgnames libicu | grep -E '^libicu[0-9]+(t64)?$' | sort -V | tail -n 1) ||
            fail "apt offers no ICU library, which .NET needs. Check apt's sources."
    fi
    apt_ensure "$package"
}
