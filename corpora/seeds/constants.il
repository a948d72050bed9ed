// Enums of several widths, and a constant of every type on fields, parameters and a property.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly constants { .ver 1:0:0:0 }
.module constants.dll

.class public sealed Color extends [mscorlib]System.Enum
{
    .field public specialname rtspecialname uint8 value__
    .field public static literal valuetype Color Red = uint8(0)
    .field public static literal valuetype Color Blue = uint8(2)
}

.class public sealed serializable Access extends [mscorlib]System.Enum
{
    .custom instance void [mscorlib]System.FlagsAttribute::.ctor() = (01 00 00 00)
    .field public specialname rtspecialname int64 value__
    .field public static literal valuetype Access All = int64(-1)
}

.class public Limits`1<T> extends [mscorlib]System.Object
{
    .class nested public sealed Kind<T> extends [mscorlib]System.Enum
    {
        .field public specialname rtspecialname int32 value__
        .field public static literal valuetype Limits`1/Kind<!T> First = int32(1)
    }
    .field public static literal bool Yes = bool(true)
    .field public static literal char Letter = char(0x41)
    .field public static literal int8 Tiny = int8(-8)
    .field public static literal int16 Short = int16(-16)
    .field public static literal uint16 Word = uint16(16)
    .field public static literal uint32 Mask = uint32(0xFFFFFFFF)
    .field public static literal uint64 Huge = uint64(64)
    .field public static literal float32 Half = float32(0.5)
    .field public static literal float64 Pi = float64(3.14159)
    .field public static literal string Text = "text"
    .field public static literal object Nothing = nullref
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public static specialname int32 get_Depth() { ldc.i4.7 ret }
    .property int32 Depth() = int32(7)
    {
        .get int32 Limits`1::get_Depth()
    }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static string Name([opt] valuetype Color color, [opt] string other)
    {
        .param [1] = uint8(2)
        .param [2] = "other"
        ldarg.0
        switch (named, unnamed, named)
    unnamed:
        ldarg.1
        ret
    named:
        ldarga.s color
        constrained. Color
        callvirt instance string [mscorlib]System.Object::ToString()
        ret
    }
    .method public static bool Has(valuetype Access access)
    {
        ldarg.0
        box Access
        ldc.i8 -1
        box Access
        call instance bool [mscorlib]System.Enum::HasFlag(class [mscorlib]System.Enum)
        ret
    }
    .method public static int32 Hash(valuetype Limits`1/Kind<string> kind)
    {
        call !!0 [mscorlib]System.Activator::CreateInstance<class Limits`1<int32>>()
        pop
        call class [mscorlib]System.Collections.Generic.EqualityComparer`1<!0> class [mscorlib]System.Collections.Generic.EqualityComparer`1<valuetype Color>::get_Default()
        ldc.i4.2
        callvirt instance int32 class [mscorlib]System.Collections.Generic.EqualityComparer`1<valuetype Color>::GetHashCode(!0)
        ldarga.s kind
        constrained. valuetype Limits`1/Kind<string>
        callvirt instance int32 [mscorlib]System.Object::GetHashCode()
        xor
        ret
    }
}
