// Platform invoke with many marshalling descriptors, on parameters, return values and fields.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly marshalling { .ver 1:0:0:0 }
.module marshalling.dll

.module extern libc

.class public sequential unicode sealed Record extends [mscorlib]System.ValueType
{
    .field public marshal(fixed sysstring [8]) string name
    .field public marshal(fixed array [4] int16) int16[] codes
    .field public marshal(unsigned int8) bool flag
    .field public marshal(lpstr) string note
    .field public marshal(method) class Compare compare
    .field public valuetype [mscorlib]System.Decimal amount
}

.class public sequential Box extends [mscorlib]System.Object
{
    .field public marshal(struct) valuetype Record entry
    .field public marshal(int) native int handle
}

.class public sealed Compare extends [mscorlib]System.MulticastDelegate
{
    .custom instance void [mscorlib]System.Runtime.InteropServices.UnmanagedFunctionPointerAttribute::.ctor(valuetype [mscorlib]System.Runtime.InteropServices.CallingConvention) = (01 00 02 00 00 00 00 00)
    .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime {}
    .method public newslot virtual instance bool marshal(bool) Invoke(string marshal(lpwstr) text, int32& count) runtime {}
}

.class public abstract sealed Native extends [mscorlib]System.Object
{
    .method public static pinvokeimpl("libc" as "abs" cdecl) int32 Absolute(int32 number) preservesig {}
    .method public static pinvokeimpl("libc" as "getenv" ansi lasterr nomangle cdecl bestfit:off charmaperror:on) string marshal(lpstr) Texts(string marshal(bstr) name, [out] class [mscorlib]System.Text.StringBuilder marshal(lpwstr) builder, char marshal(unsigned int16) letter) preservesig {}
    .method public static pinvokeimpl("libc" as "qsort" unicode winapi) void Arrays([in][out] int32[] marshal(int32[+1]) items, int32 count, string[] marshal(lpstr[2]) names, [out] uint8[]& marshal(unsigned int8[4+1]) result) preservesig {}
    .method public static pinvokeimpl("libc" as "stat" autochar stdcall) bool marshal(int8) Records(valuetype Record& entry, [in] class Box marshal(lpstruct) 'box', valuetype [mscorlib]System.Guid marshal(lpstruct) id, class Compare marshal(method) compare) preservesig {}
    .method public static pinvokeimpl("libc" as "close" cdecl) float64 marshal(float64) Handles(class [mscorlib]Microsoft.Win32.SafeHandles.SafeFileHandle file, valuetype [mscorlib]System.Runtime.InteropServices.HandleRef owner, object marshal(as any) anything) {}
    .method public static pinvokeimpl("libc" as "puts" cdecl) void Custom(object marshal(custom("Marshaler", "cookie")) item) preservesig {}
    .method public static int32 Run(valuetype Record entry, class Compare compare, class Box 'box')
    {
        .locals init (uint8[] result, valuetype [mscorlib]System.Guid id)
        ldstr "HOME"
        ldnull
        ldc.i4.s 65
        call string Native::Texts(string, class [mscorlib]System.Text.StringBuilder, char)
        pop
        ldnull
        ldc.i4.0
        ldnull
        ldloca.s result
        call void Native::Arrays(int32[], int32, string[], uint8[]&)
        ldarga.s entry
        ldarg.2
        ldloc.1
        ldarg.1
        call bool Native::Records(valuetype Record&, class Box, valuetype [mscorlib]System.Guid, class Compare)
        call int32 [mscorlib]System.Runtime.InteropServices.Marshal::SizeOf<valuetype Record>()
        add
        call int32 Native::Absolute(int32)
        ret
    }
}

.class public Marshaler extends [mscorlib]System.Object implements [mscorlib]System.Runtime.InteropServices.ICustomMarshaler
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public static class [mscorlib]System.Runtime.InteropServices.ICustomMarshaler GetInstance(string cookie)
    {
        newobj instance void Marshaler::.ctor()
        ret
    }
    .method public newslot virtual instance object MarshalNativeToManaged(native int data) { ldnull ret }
    .method public newslot virtual instance native int MarshalManagedToNative(object item) { ldc.i4.0 conv.i ret }
    .method public newslot virtual instance void CleanUpNativeData(native int data) { ret }
    .method public newslot virtual instance void CleanUpManagedData(object item) { ret }
    .method public newslot virtual instance int32 GetNativeDataSize() { ldc.i4.m1 ret }
}
