# shellcheck shell=bash
# Unpacks Debian's packages into .deps/, for scripts/setup: those for another processor, and those
# that are newer than the system's. apt gets a state of its own for this, so the system is not changed.

: "${deps:?must name the folder to install into}"

debian_architecture_of() {
    case $1 in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    esac
}

# The system's own mirror of Debian, or else Debian's.
debian_mirror() {
    local mirror
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' "Origin: Debian" "Label: Debian" | sed -n 1p)
    echo "${mirror:-http://deb.debian.org/debian}"
}

# Usage: debian_files_ensure FOLDER RELEASE PROCESSOR PACKAGE...
debian_files_ensure() {
    local home=$deps/$1 release=$2 architecture
    architecture=$(debian_architecture_of "$3")
    shift 3
    if [[ -f $home/packages && $(<"$home/packages") == "$*" ]]; then
        return
    fi
    apt_ensure debian-archive-keyring
    apt_refresh
    say "unpacking from Debian $release into .deps/${home##*/}: $*"
    local work=$home.partial package
    rm -rf "$work"
    mkdir -p "$work"/{lists/partial,cache,files,none}
    touch "$work/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) $release main" \
        >"$work/sources.list"
    local apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
        -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/none"
        -o "Dir::State::lists=$work/lists" -o "Dir::State::status=$work/status"
        -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
    (cd "$work" && "${apt[@]}" update && "${apt[@]}" download "$@") ||
        fail "could not download $* from Debian $release. Check the network, and try again."
    for package in "$work"/*.deb; do
        dpkg-deb -x "$package" "$work/files"
        # shellcheck disable=SC2016 # dpkg-deb expands it.
        dpkg-deb -W --showformat '${source:Package} (= ${source:Version})\n' "$package" >>"$work/files/sources"
    done
    echo "$*" >"$work/files/packages"
    rm -rf "$home"
    mv "$work/files" "$home"
    rm -r "$work"
}
