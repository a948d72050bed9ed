// Unmanaged calls without marshalling, entry points for native callers, COM imports and type equivalence.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly interop
{
    .custom instance void System.Runtime.CompilerServices.DisableRuntimeMarshallingAttribute::.ctor() = (01 00 00 00)
    .ver 1:0:0:0
}
.module interop.dll

.module extern libc

.class private sealed System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute extends [mscorlib]System.Attribute
{
    .field public string EntryPoint
    .field public class [mscorlib]System.Type[] CallConvs
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Attribute::.ctor()
        ret
    }
}

.class private sealed System.Runtime.InteropServices.SuppressGCTransitionAttribute extends [mscorlib]System.Attribute
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Attribute::.ctor()
        ret
    }
}

.class private sealed System.Runtime.InteropServices.UnmanagedCallConvAttribute extends [mscorlib]System.Attribute
{
    .field public class [mscorlib]System.Type[] CallConvs
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Attribute::.ctor()
        ret
    }
}

.class private sealed System.Runtime.CompilerServices.DisableRuntimeMarshallingAttribute extends [mscorlib]System.Attribute
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Attribute::.ctor()
        ret
    }
}

.class public sequential sealed Quotient extends [mscorlib]System.ValueType
{
    .custom instance void [mscorlib]System.Runtime.InteropServices.TypeIdentifierAttribute::.ctor(string, string) = { string('scope') string('Quotient') }
    .field public int32 whole
    .field public float32 rest
}

.class interface public abstract import IUnknownThing
{
    .custom instance void [mscorlib]System.Runtime.InteropServices.GuidAttribute::.ctor(string) = { string('00000000-0000-0000-C000-000000000046') }
    .custom instance void [mscorlib]System.Runtime.InteropServices.InterfaceTypeAttribute::.ctor(int16) = { int16(1) }
    .method public newslot abstract virtual instance object marshal(iunknown) Query(int32[] marshal(safearray int32) keys, bool marshal(variant bool) exact) preservesig {}
}

.class public abstract sealed Native extends [mscorlib]System.Object
{
    .method public static pinvokeimpl("libc" as "getpid" cdecl) int32 Quick() preservesig
    {
        .custom instance void System.Runtime.InteropServices.SuppressGCTransitionAttribute::.ctor() = (01 00 00 00)
        .custom instance void [mscorlib]System.Runtime.InteropServices.DefaultDllImportSearchPathsAttribute::.ctor(valuetype [mscorlib]System.Runtime.InteropServices.DllImportSearchPath) = { int32(0x800) }
    }
    .method public static pinvokeimpl("libc" as "div" winapi) valuetype Quotient Divide(int32 left, int32 right) preservesig
    {
        .custom instance void System.Runtime.InteropServices.UnmanagedCallConvAttribute::.ctor() = { field type[] CallConvs = type[1](class 'System.Runtime.CompilerServices.CallConvCdecl, mscorlib') }
    }
    .method public static int32 Callback(valuetype Quotient quotient, uint8* text)
    {
        .custom instance void System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute::.ctor() = { field string EntryPoint = string('callback') field type[] CallConvs = type[1](class 'System.Runtime.CompilerServices.CallConvCdecl, mscorlib') }
        ldarg.0
        ldfld int32 Quotient::whole
        ret
    }
    .method public static int32 Run(method unmanaged stdcall float64 *(int64) function)
    {
        ldc.i8 1
        ldarg.0
        calli unmanaged stdcall float64(int64)
        conv.i4
        call int32 Native::Quick()
        call valuetype Quotient Native::Divide(int32, int32)
        ldc.i4.0
        conv.u
        ldftn int32 Native::Callback(valuetype Quotient, uint8*)
        calli unmanaged cdecl int32(valuetype Quotient, uint8*)
        ret
    }
}
