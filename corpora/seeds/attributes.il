// Custom attributes with every kind of argument, on every kind of owner that ilasm can name.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly attributes
{
    .custom instance void [mscorlib]System.Runtime.CompilerServices.InternalsVisibleToAttribute::.ctor(string) = { string('friend') }
    .custom instance void [mscorlib]System.Runtime.CompilerServices.RuntimeCompatibilityAttribute::.ctor() = { property bool WrapNonExceptionThrows = bool(true) }
    .custom instance void [mscorlib]System.Diagnostics.DebuggableAttribute::.ctor(valuetype [mscorlib]System.Diagnostics.DebuggableAttribute/DebuggingModes) = { int32(2) }
    .custom instance void [mscorlib]System.Runtime.Versioning.TargetFrameworkAttribute::.ctor(string) = { string('.NETFramework,Version=v4.0') }
    .ver 1:0:0:0
}
.module attributes.dll

.custom instance void Note::.ctor() = (01 00 00 00)

.class public sealed Level extends [mscorlib]System.Enum
{
    .field public specialname rtspecialname int16 value__
    .field public static literal valuetype Level High = int16(2)
}

.class public Note extends [mscorlib]System.Attribute
{
    .custom instance void [mscorlib]System.AttributeUsageAttribute::.ctor(valuetype [mscorlib]System.AttributeTargets) = { int32(0x7FFF) property bool AllowMultiple = bool(true) }
    .field public object Extra
    .field public valuetype Level Rank
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Attribute::.ctor()
        ret
    }
    .method public specialname rtspecialname instance void .ctor(bool a, char b, int8 c, uint16 d, int32 e, uint64 f, float32 g, float64 h)
    {
        ldarg.0
        call instance void Note::.ctor()
        ret
    }
    .method public specialname rtspecialname instance void .ctor(string text, class [mscorlib]System.Type kind, valuetype Level level)
    {
        ldarg.0
        call instance void Note::.ctor()
        ret
    }
    .method public specialname rtspecialname instance void .ctor(object boxed, int32[] numbers, object[] mixed)
    {
        ldarg.0
        call instance void Note::.ctor()
        ret
    }
    .method public specialname instance void set_Names(string[] names) { ret }
    .property instance string[] Names()
    {
        .custom instance void [mscorlib]System.ObsoleteAttribute::.ctor(string, bool) = { string(nullref) bool(false) }
        .set instance void Note::set_Names(string[])
    }
}

.class public Target`1<([mscorlib]System.IDisposable) T> extends [mscorlib]System.Object implements [mscorlib]System.ICloneable
{
    .custom instance void Note::.ctor(bool, char, int8, uint16, int32, uint64, float32, float64) = { bool(true) char(0x41) int8(-1) uint16(2) int32(3) uint64(4) float32(5.5) float64(6.5) }
    .param type T
    .custom instance void Note::.ctor() = { field enum Level Rank = int16(2) }
    .param constraint T, [mscorlib]System.IDisposable
    .custom instance void Note::.ctor() = (01 00 00 00)
    .field public int32 count
    .custom instance void Note::.ctor(string, class [mscorlib]System.Type, valuetype Level) = { string('text') type(class 'Target`1[[System.IO.Stream, mscorlib]][]') int16(2) }
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public newslot virtual instance object Clone()
    {
        .custom instance void Note::.ctor(object, int32[], object[]) = { object(float64(1.5)) int32[2](1 2) object[2](string('a') type(Level)) }
        .param [0]
        .custom instance void Note::.ctor() = { property string[] Names = string[2]('a' nullref) field object Extra = object(uint8[1](7)) }
        ldarg.0
        ret
    }
    .method public static object[] Read<U>(object[] rest)
    {
        .param type U
        .custom instance void Note::.ctor() = (01 00 00 00)
        .param [1]
        .custom instance void [mscorlib]System.ParamArrayAttribute::.ctor() = (01 00 00 00)
        ldtoken class Target`1<class [mscorlib]System.IO.Stream>
        call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(valuetype [mscorlib]System.RuntimeTypeHandle)
        ldc.i4.1
        callvirt instance object[] [mscorlib]System.Reflection.MemberInfo::GetCustomAttributes(bool)
        ret
    }
}
