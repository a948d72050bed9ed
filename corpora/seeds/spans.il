// Spans over RVA data, arrays and the stack, tuples, and hardware vectors: types that compilers know by name.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly spans { .ver 1:0:0:0 }
.module spans.dll

.class public sequential sealed Lanes extends [mscorlib]System.ValueType
{
    .field public uint8 tag
    .field public valuetype [mscorlib]System.Numerics.Vector`1<float32> values
}

.class public abstract sealed beforefieldinit Program extends [mscorlib]System.Object
{
    .field private static initonly int64 digits at digits_data
    .field private static initonly int32 checksum
    .method private static valuetype [mscorlib]System.ReadOnlySpan`1<uint8> Digits()
    {
        ldsflda int64 Program::digits
        conv.u
        ldc.i4.8
        newobj instance void valuetype [mscorlib]System.ReadOnlySpan`1<uint8>::.ctor(void*, int32)
        ret
    }
    .method private static specialname rtspecialname void .cctor()
    {
        .locals init (valuetype [mscorlib]System.ReadOnlySpan`1<uint8> view)
        call valuetype [mscorlib]System.ReadOnlySpan`1<uint8> Program::Digits()
        stloc.0
        ldloca.s view
        call instance int32 valuetype [mscorlib]System.ReadOnlySpan`1<uint8>::get_Length()
        stsfld int32 Program::checksum
        ret
    }
    .method public static valuetype [mscorlib]System.ValueTuple`2<!!T, int32> First<T>(valuetype [mscorlib]System.Span`1<!!T> items)
    {
        ldarga.s items
        ldc.i4.0
        call instance !0& valuetype [mscorlib]System.Span`1<!!T>::get_Item(int32)
        ldobj !!T
        ldarga.s items
        call instance int32 valuetype [mscorlib]System.Span`1<!!T>::get_Length()
        newobj instance void valuetype [mscorlib]System.ValueTuple`2<!!T, int32>::.ctor(!0, !1)
        ret
    }
    .method public static void Double(valuetype Lanes& lanes)
    {
        ldarg.0
        dup
        ldfld valuetype [mscorlib]System.Numerics.Vector`1<float32> Lanes::values
        dup
        call valuetype [mscorlib]System.Numerics.Vector`1<!0> valuetype [mscorlib]System.Numerics.Vector`1<float32>::op_Addition(valuetype [mscorlib]System.Numerics.Vector`1<!0>, valuetype [mscorlib]System.Numerics.Vector`1<!0>)
        stfld valuetype [mscorlib]System.Numerics.Vector`1<float32> Lanes::values
        ret
    }
    .method public static int32 Run()
    {
        ldc.i4.s 16
        conv.u
        localloc
        ldc.i4.4
        newobj instance void valuetype [mscorlib]System.Span`1<int32>::.ctor(void*, int32)
        call valuetype [mscorlib]System.ValueTuple`2<!!0, int32> Program::First<int32>(valuetype [mscorlib]System.Span`1<!!0>)
        ldfld !1 valuetype [mscorlib]System.ValueTuple`2<int32, int32>::Item2
        ldc.i4.1
        newarr [mscorlib]System.String
        newobj instance void valuetype [mscorlib]System.Span`1<string>::.ctor(!0[])
        call valuetype [mscorlib]System.ValueTuple`2<!!0, int32> Program::First<string>(valuetype [mscorlib]System.Span`1<!!0>)
        pop
        ldsfld int32 Program::checksum
        add
        ret
    }
}

.data digits_data = bytearray (30 31 32 33 34 35 36 37)
