# shellcheck shell=bash
# Microsoft's musl build of the .NET runtime, made to run on a glibc system, for scripts/setup.
#
# The runtime and the libc are the real ones. The distribution has no C++ library for musl, so its
# own static one is relinked, with tests/musl/glibc_shim.c for what that wants from glibc.

: "${deps:?must name the folder to install into}" "${root:?must name the repository}"

# Builds the C++ libraries and the launcher into the given .NET installation.
musl_build_launcher() {
    local home=$1 version=$2 lib=$1/lib
    mkdir "$lib"
    cp -L "$(gcc -print-file-name=libgcc_s.so.1)" "$lib/"
    gcc -D_GNU_SOURCE -O1 -fPIC -shared -nostdlib -o "$lib/libstdc++.so.6" -Wl,-soname,libstdc++.so.6 \
        "$root/tests/musl/glibc_shim.c" \
        -Wl,--whole-archive "$(gcc -print-file-name=libstdc++.a)" -Wl,--no-whole-archive \
        "$lib/libgcc_s.so.1"
    musl-gcc -D_GNU_SOURCE -O1 -o "$home/dotnet" "$root/tests/musl/launcher.c" \
        -Wl,--disable-new-dtags,-rpath,"\$ORIGIN/lib:\$ORIGIN/host/fxr/$version" \
        -Wl,--no-as-needed,--allow-shlib-undefined \
        "$lib/libstdc++.so.6" "$lib/libgcc_s.so.1" -L"$home/host/fxr/$version" -lhostfxr
}

musl_ensure_runtime() {
    local version=$1 home=$deps/musl platform
    if [[ -x $home/dotnet && -d $home/shared/Microsoft.NETCore.App/$version ]]; then
        return
    fi
    apt_ensure musl-tools "libstdc++-$(gcc -dumpversion)-dev"
    say "installing .NET $version for musl from NuGet into .deps/musl"
    platform=$(dotnet_platform)
    dotnet_lay_out "$home.partial" "${platform/-/-musl-}" "$version" Microsoft.NETCore.App
    musl_build_launcher "$home.partial" "$version"
    chmod -R a+rX "$home.partial"
    rm -rf "$home"
    mv "$home.partial" "$home"
}
