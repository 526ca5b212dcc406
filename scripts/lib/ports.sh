# shellcheck shell=bash
# Microsoft's builds of the .NET runtime for musl and for arm64, made to run here, for scripts/setup.
#
# The runtimes and the libcs are the real ones. Debian has no C++ library for musl, so its own static
# one is relinked, with tests/ports/glibc_shim.c for what that wants from glibc.

: "${deps:?must name the folder to install into}" "${root:?must name the repository}"

# Usage: ports_build_launcher HOME VERSION COMPILER [FLAG...]
ports_build_launcher() {
    local home=$1 fxr=host/fxr/$2
    "${@:3}" -D_GNU_SOURCE -O1 -o "$home/dotnet" "$root/tests/ports/launcher.c" \
        -Wl,--disable-new-dtags,-rpath,"\$ORIGIN/lib:\$ORIGIN/$fxr" \
        -Wl,--no-as-needed,--allow-shlib-undefined -L"$home/$fxr" -lhostfxr
}

# Usage: ports_ensure FOLDER PLATFORM VERSION FINISH
# FINISH is given the new installation and the version, and adds the launcher.
ports_ensure() {
    local home=$deps/$1 platform=$2 version=$3
    if [[ -x $home/dotnet && -d $home/shared/Microsoft.NETCore.App/$version ]]; then
        return
    fi
    say "installing .NET $version for $platform from NuGet into .deps/$1"
    dotnet_lay_out "$home.partial" "$platform" "$version" Microsoft.NETCore.App
    "$4" "$home.partial" "$version"
    chmod -R a+rX "$home.partial"
    rm -rf "$home"
    mv "$home.partial" "$home"
}

ports_finish_musl() {
    local lib=$1/lib
    mkdir "$lib"
    cp -L "$(gcc -print-file-name=libgcc_s.so.1)" "$lib/"
    gcc -D_GNU_SOURCE -O1 -fPIC -shared -nostdlib -o "$lib/libstdc++.so.6" -Wl,-soname,libstdc++.so.6 \
        "$root/tests/ports/glibc_shim.c" \
        -Wl,--whole-archive "$(gcc -print-file-name=libstdc++.a)" -Wl,--no-whole-archive \
        "$lib/libgcc_s.so.1"
    ports_build_launcher "$1" "$2" musl-gcc -Wl,--no-as-needed "$lib"/*
}

ports_ensure_musl() {
    local platform
    platform=$(dotnet_platform)
    apt_ensure musl-tools "libstdc++-$(gcc -dumpversion)-dev"
    ports_ensure musl "${platform/-/-musl-}" "$1" ports_finish_musl
}

ports_finish_arm64() {
    ports_build_launcher "$1" "$2" aarch64-linux-gnu-gcc
}

ports_ensure_arm64() {
    apt_ensure qemu-user libstdc++6-arm64-cross
    ports_ensure "arm64-${1%%.*}" linux-arm64 "$1" ports_finish_arm64
}
