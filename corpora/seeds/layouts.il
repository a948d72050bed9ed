// Automatic, sequential, packed and explicit layouts, with references, overlaps, inheritance and generics.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly layouts { .ver 1:0:0:0 }
.module layouts.dll

.class public sequential sealed Packed extends [mscorlib]System.ValueType
{
    .pack 1
    .field public uint8 tag
    .field public int64 wide
    .field public char letter
}

.class public explicit sealed Union extends [mscorlib]System.ValueType
{
    .size 24
    .field [0] public object reference
    .field [8] public float64 real
    .field [8] public valuetype Packed packed
    .field [12] public int16 part
}

.class public sequential sealed Vector`1<T> extends [mscorlib]System.ValueType
{
    .field public !T x
    .field public !T y
}

.class public auto sealed Mixed extends [mscorlib]System.ValueType
{
    .field public bool flag
    .field public string text
    .field public valuetype Vector`1<float32> point
    .field public valuetype Union both
    .field public static valuetype Mixed shared
}

.class public sequential sealed Blob extends [mscorlib]System.ValueType
{
    .pack 8
    .size 40
}

.class public sequential Header extends [mscorlib]System.Object
{
    .pack 2
    .field public int8 kind
    .field public native int handle
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
}

.class public explicit Packet extends Header
{
    .field [0] public uint32 length
    .field [8] public valuetype [mscorlib]System.Guid id
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void Header::.ctor()
        ret
    }
}

.class public Holder`1<T> extends Packet
{
    .field public uint16 small
    .field public valuetype Vector`1<!T> items
    .field public valuetype Blob padding
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void Packet::.ctor()
        ret
    }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static valuetype Vector`1<float32> ByValue(valuetype Mixed mixed, valuetype Packed packed, valuetype Blob 'blob') noinlining
    {
        ldarga.s mixed
        ldflda valuetype Union Mixed::both
        ldarg.1
        stfld valuetype Packed Union::packed
        ldarg.0
        stsfld valuetype Mixed Mixed::shared
        ldarg.0
        ldfld valuetype Vector`1<float32> Mixed::point
        ret
    }
    .method public static object Run(valuetype Union both)
    {
        .locals init (class Holder`1<valuetype Mixed> holder)
        newobj instance void class Holder`1<valuetype Mixed>::.ctor()
        stloc.0
        ldloc.0
        sizeof Union
        stfld uint32 Packet::length
        ldloc.0
        ldflda valuetype Vector`1<!0> class Holder`1<valuetype Mixed>::items
        ldfld !0 valuetype Vector`1<valuetype Mixed>::y
        ldarg.0
        ldfld valuetype Packed Union::packed
        ldloc.0
        ldfld valuetype Blob class Holder`1<valuetype Mixed>::padding
        call valuetype Vector`1<float32> Program::ByValue(valuetype Mixed, valuetype Packed, valuetype Blob)
        pop
        ldarg.0
        box Union
        ret
    }
}
