# shellcheck shell=bash
# A bare system in which to test the packages, for scripts/setup.

# shellcheck disable=SC2016,SC2154 # apt and the inner shell expand these; scripts/setup sets deps.
debian_root_ensure() {
    local archive=$deps/bare-root.tar
    if [[ -f $archive ]]; then
        return
    fi
    apt_ensure debootstrap
    apt_refresh
    local origin release mirror as_root=()
    origin=$(sed -n 's/^ID=//p' /etc/os-release)
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    mirror=$(apt-get indextargets --format '$(REPO_URI)' "Origin: ${origin^}" "Release: $release" | sed -n 1p)
    [[ $mirror ]] || fail "apt has no source for ${origin^} $release, from which to make a bare root."
    ((EUID == 0)) || as_root=(sudo)
    say "making a bare $release root with debootstrap, as $archive"
    # As an archive it belongs to this user, who can therefore delete it.
    "${as_root[@]}" sh -ec '
        folder=$(mktemp -d)
        trap "rm -rf --one-file-system $folder" EXIT
        unshare --mount /usr/sbin/debootstrap --variant=minbase "$1" "$folder" "$2" >&2
        tar -C "$folder" --exclude="./dev/*" --exclude="*.deb" --exclude="*_Packages" -c .
    ' sh "$release" "$mirror" >"$archive.part" 2>"$archive.log" ||
        fail "debootstrap failed; see $archive.log."
    mv "$archive.part" "$archive"
    rm "$archive.log"
}
