# shellcheck shell=bash
# Packages from npm, for scripts/setup.

# Installs NAME@VERSION... into .deps/FOLDER/node_modules. Their install scripts are not run.
npm_ensure() {
    local folder=${deps:?}/$1
    shift
    command -v node >/dev/null || apt_ensure nodejs
    if [[ -f $folder/installed && $(<"$folder/installed") == "$*" ]]; then
        return
    fi
    command -v npm >/dev/null || apt_ensure npm
    say "installing with npm into .deps: $*"
    rm -rf "$folder"
    mkdir -p "$folder"
    npm install --prefix "$folder" --save-exact --ignore-scripts --no-audit --no-fund \
        --loglevel=error "$@" >&2 || fail "npm could not install $*."
    echo "$*" >"$folder/installed"
}
