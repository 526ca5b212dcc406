# shellcheck shell=bash
# ClickHouse, for scripts/setup.

# The server's package would start a system service, so it is only unpacked, into .deps/clickhouse.
# The client's package brings the libraries that both need.
clickhouse_ensure() {
    if ! command -v clickhouse-client >/dev/null && ! apt_offers clickhouse-client; then
        say "apt offers no ClickHouse. The fleet tests need clickhouse-server and clickhouse-client."
        return
    fi
    command -v clickhouse-client >/dev/null || apt_ensure clickhouse-client
    local folder=${deps:?}/clickhouse version
    if command -v clickhouse-server >/dev/null; then
        return
    fi
    version=$(dpkg-query -W -f '${Version}' clickhouse-client) ||
        fail "clickhouse-client is not from apt. Install the clickhouse-server that goes with it."
    if [[ -f $folder/installed && $(<"$folder/installed") == "$version" ]]; then
        return
    fi
    say "unpacking into .deps: clickhouse-server $version"
    apt_refresh
    rm -rf "$folder"
    mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq "clickhouse-server=$version") ||
        fail "apt could not download clickhouse-server $version. Upgrade clickhouse-client."
    dpkg-deb --extract "$folder"/*.deb "$folder"
    rm "$folder"/*.deb
    echo "$version" >"$folder/installed"
}
