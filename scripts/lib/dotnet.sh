# shellcheck shell=bash
# The .NET SDK, runtimes and tools under .deps/, for scripts/setup.
#
# Each counts as installed only once it is whole, so an interrupted set-up can simply be repeated.

: "${deps:?must name the folder to install into}"

sdk_major=10

dotnet_run() {
    # Descriptor 9 is the set-up's lock, which a lingering build server must not keep.
    NUGET_PACKAGES=$deps/nuget DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 \
        DOTNET_GENERATE_ASPNET_CERTIFICATE=false "$deps/sdk/dotnet" "$@" 9>&-
}

dotnet_has_sdk() {
    [[ -x $1 && $'\n'$("$1" --list-sdks 2>/dev/null) == *$'\n'$sdk_major.* ]]
}

# Makes .deps/sdk a link to the first of the given programs that has the right SDK.
dotnet_link_sdk() {
    local candidate
    for candidate in "$@"; do
        if dotnet_has_sdk "$candidate"; then
            ln -sfn "$(dirname "$(readlink -f "$candidate")")" "$deps/sdk"
            return 0
        fi
    done
    return 1
}

dotnet_link_system_sdk() {
    dotnet_link_sdk "$(command -v dotnet)" "${DOTNET_ROOT:-$HOME/.dotnet}/dotnet" \
        /usr/lib/dotnet/dotnet /usr/share/dotnet/dotnet
}

dotnet_install_sdk_from_conda() {
    say "installing the .NET $sdk_major SDK from conda-forge into .deps/conda"
    micromamba create -y -p "$deps/conda" --override-channels -c conda-forge \
        "dotnet-sdk=$sdk_major" "dotnet-aspnetcore=$sdk_major" >/dev/null &&
        dotnet_link_sdk "$deps/conda/lib/dotnet/dotnet"
}

dotnet_install_sdk_from_microsoft() {
    apt_ensure curl
    say "installing the .NET $sdk_major SDK with Microsoft's dotnet-install.sh into .deps/microsoft"
    curl -fsSL -o "$deps/dotnet-install.sh" https://dot.net/v1/dotnet-install.sh &&
        bash "$deps/dotnet-install.sh" --channel "$sdk_major.0" --no-path \
            --install-dir "$deps/microsoft" &&
        dotnet_link_sdk "$deps/microsoft/dotnet"
}

dotnet_ensure_sdk() {
    if dotnet_has_sdk "$deps/sdk/dotnet" || dotnet_link_system_sdk; then
        return
    fi
    if apt_offers "dotnet-sdk-$sdk_major.0"; then
        apt_ensure "dotnet-sdk-$sdk_major.0"
        dotnet_link_system_sdk && return
    fi
    if command -v micromamba >/dev/null; then
        dotnet_install_sdk_from_conda && return
    fi
    dotnet_install_sdk_from_microsoft ||
        fail "could not install the .NET $sdk_major SDK. Install it, put dotnet on PATH, and try again."
}

dotnet_platform() {
    case $(uname -m) in
    x86_64) echo linux-x64 ;;
    aarch64) echo linux-arm64 ;;
    *) fail "there are no .NET runtime packs for $(uname -m)." ;;
    esac
}

# Downloads one NuGet package, given by name and version, into .deps/nuget.
dotnet_download() {
    mkdir -p "$deps/download"
    cat >"$deps/download/download.csproj" <<END
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$sdk_major.0</TargetFramework>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup>
    <PackageDownload Include="$1" Version="[$2]" />
  </ItemGroup>
</Project>
END
    dotnet_run restore "$deps/download/download.csproj" --disable-build-servers -v quiet ||
        fail "could not download $1 $2. Check the network and NuGet's sources, and try again."
    rm -r "$deps/download"
}

# Fills a new folder with one version of the given frameworks for a platform: all of a .NET
# installation but the launcher.
dotnet_lay_out() {
    local home=$1 platform=$2 version=$3 framework pack folder
    shift 3
    rm -rf "$home"
    for framework in "$@"; do
        dotnet_download "$framework.Runtime.$platform" "$version"
        pack=$deps/nuget/${framework,,}.runtime.$platform/$version/runtimes/$platform
        folder=$home/shared/$framework/$version
        mkdir -p "$folder"
        find "$pack" -type f -exec cp -t "$folder" {} +
    done
    mkdir -p "$home/host/fxr/$version"
    mv "$home/shared/$1/$version/libhostfxr.so" "$home/host/fxr/$version/"
}

# Assembles .deps/dotnet-MAJOR, holding just one version of the given frameworks, so that a program
# started from there cannot roll forward to another runtime.
dotnet_ensure_runtime() {
    local version=$1 home=$deps/dotnet-${1%%.*}
    shift
    if [[ -x $home/dotnet && -d $home/shared/$1/$version ]]; then
        return
    fi
    say "installing $* $version from NuGet into .deps/${home##*/}"
    local platform staging=$home.partial
    platform=$(dotnet_platform)
    dotnet_lay_out "$staging" "$platform" "$version" "$@"
    # A copy, because the launcher resolves links and looks for runtimes beside its real path.
    cp -L "$deps/sdk/dotnet" "$staging/dotnet"
    chmod -R a+rX "$staging"
    rm -rf "$home"
    mv "$staging" "$home"
}

# Installs a .NET tool, given by its package, version and command.
dotnet_ensure_tool() {
    local package=$1 version=$2 home=$deps/${1,,}
    if [[ -x $home/$3 && -d $home/.store/${package,,}/$version ]]; then
        return
    fi
    say "installing $package $version from NuGet into .deps/${home##*/}"
    rm -rf "$home"
    dotnet_run tool install "$package" --version "$version" --tool-path "$home" >/dev/null ||
        fail "could not install $package $version. Check the network and NuGet's sources."
}

# The published schema of SARIF 2.1.0, from the given version of Microsoft's SARIF SDK.
dotnet_ensure_sarif_schema() {
    if [[ -f $deps/sarif-2.1.0.json ]]; then
        return
    fi
    say "installing the SARIF schema from NuGet into .deps"
    dotnet_download Sarif.Sdk "$1"
    ln -sfn "nuget/sarif.sdk/$1/Schemata/sarif-2.1.0.json" "$deps/sarif-2.1.0.json"
}
