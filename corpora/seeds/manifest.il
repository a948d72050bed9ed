// The manifest: resources, forwarders and security declarations.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly manifest
{
    .permissionset reqmin = { [mscorlib]System.Security.Permissions.SecurityPermissionAttribute = { property bool SkipVerification = bool(true) } }
    .hash algorithm 0x00008004
    .ver 1:2:3:4
}
.module manifest.dll

.module extern libc

.mresource public greeting.txt {}
.mresource public borrowed
{
    .assembly extern mscorlib
}

.class extern forwarder System.Environment
{
    .assembly extern mscorlib
}
.class extern SpecialFolder
{
    .class extern System.Environment
}
.class extern forwarder System.Collections.Generic.List`1
{
    .assembly extern mscorlib
}

.class public Guarded extends [mscorlib]System.Object
{
    .permissionset inheritcheck = { [mscorlib]System.Security.Permissions.SecurityPermissionAttribute = { property bool UnmanagedCode = bool(true) } }
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public static pinvokeimpl("libc" cdecl) int32 getpid() preservesig {}
    .method public static object Open()
    {
        .permissionset assert = { [mscorlib]System.Security.Permissions.SecurityPermissionAttribute = { property bool Execution = bool(true) } }
        call class [mscorlib]System.Reflection.Assembly [mscorlib]System.Reflection.Assembly::GetExecutingAssembly()
        ldstr "greeting.txt"
        callvirt instance class [mscorlib]System.IO.Stream [mscorlib]System.Reflection.Assembly::GetManifestResourceStream(string)
        ret
    }
    .method public static class [mscorlib]System.Type Forwarded()
    {
        ldstr "System.Collections.Generic.List`1[[Guarded, manifest]], manifest"
        call class [mscorlib]System.Type [mscorlib]System.Type::GetType(string)
        ret
    }
}
