# shellcheck shell=sh
# Makes the working folder a .NET root that holds the runtime of $FRAMEWORK and $RUNTIME, and builds the probe for it.
# The host reads versions only to choose among runtimes, and there is one.
sdk=$(dotnet --list-sdks | sed -n '$s/^\([^ ]*\) \[\(.*\)\]$/\2\/\1/p')
shared=shared/Microsoft.NETCore.App/99.0.0
mkdir -p "$shared" host/fxr/99.0.0
cp -l "$FRAMEWORK"/* "$RUNTIME"/* "$shared" 2>/dev/null || cp -f "$FRAMEWORK"/* "$RUNTIME"/* "$shared"
cp "$RUNTIME/libhostfxr.so" host/fxr/99.0.0
cp "$sdk/../../dotnet" .
echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "99.0.0"}}}' >Probe.runtimeconfig.json
printf -- '-r:%s\n' "$shared"/System*.dll >references.rsp
dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -optimize @references.rsp -out:Probe.dll Probe.cs
