#!/usr/bin/env bash
# Prints the folder that holds the official ilasm and ildasm. On first use it restores them from NuGet into the user's
# cache folder, in the version that the installed .NET SDK picks.
set -euo pipefail

command -v dotnet >/dev/null || {
    echo "ilasm and ildasm come through the .NET SDK, which is not installed" >&2
    exit 2
}
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1
cache=${XDG_CACHE_HOME:-$HOME/.cache}/aotstress/il-tools
mkdir -p "$cache"
cd "$cache"
exec {lock}>lock
flock "$lock"

folder=$cache/$(dotnet --version)
if [[ ! -x $folder/ilasm || ! -x $folder/ildasm ]]; then
    rm -rf "$folder"
    mkdir "$folder"
    cat >"$folder/tools.csproj" <<'EOF'
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(NETCoreAppMaximumVersion)</TargetFramework>
    <Tools>runtime.$(NETCoreSdkPortableRuntimeIdentifier).Microsoft.NETCore</Tools>
  </PropertyGroup>
  <ItemGroup>
    <PackageDownload Include="$(Tools).ILAsm;$(Tools).ILDAsm" Version="[$(BundledNETCoreAppPackageVersion)]" />
  </ItemGroup>
</Project>
EOF
    dotnet restore "$folder/tools.csproj" --packages "$folder/packages" --disable-build-servers -v quiet >&2 {lock}>&-
    install -t "$folder" "$folder"/packages/*/*/runtimes/*/native/il{,d}asm
    rm -r "$folder/packages" "$folder/obj"
fi
echo "$folder"
