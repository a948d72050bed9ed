// Byref-like structs, byref fields, inline arrays and unsafe accessors. Mono 6.8 lacks most of them.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly byref_like { .ver 1:0:0:0 }
.module byref_like.dll

.class private sealed System.Runtime.CompilerServices.InlineArrayAttribute extends [mscorlib]System.Attribute
{
    .method public specialname rtspecialname instance void .ctor(int32 length)
    {
        ldarg.0
        call instance void [mscorlib]System.Attribute::.ctor()
        ret
    }
}

.class private sealed System.Runtime.CompilerServices.UnsafeAccessorKind extends [mscorlib]System.Enum
{
    .field public specialname rtspecialname int32 value__
}

.class private sealed System.Runtime.CompilerServices.UnsafeAccessorAttribute extends [mscorlib]System.Attribute
{
    .method public specialname rtspecialname instance void .ctor(valuetype System.Runtime.CompilerServices.UnsafeAccessorKind kind)
    {
        ldarg.0
        call instance void [mscorlib]System.Attribute::.ctor()
        ret
    }
    .method public specialname instance void set_Name(string name) { ret }
    .property instance string Name()
    {
        .set instance void System.Runtime.CompilerServices.UnsafeAccessorAttribute::set_Name(string)
    }
}

.class public sequential sealed Slice`1<T> extends [mscorlib]System.ValueType
{
    .custom instance void [mscorlib]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00)
    .field public !T& first
    .field public int32 length
}

.class public explicit sealed Cursor extends [mscorlib]System.ValueType
{
    .custom instance void [mscorlib]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00)
    .field [0] public valuetype Slice`1<string> texts
    .field [16] public int32& position
}

.class public sequential sealed Four`1<T> extends [mscorlib]System.ValueType
{
    .custom instance void System.Runtime.CompilerServices.InlineArrayAttribute::.ctor(int32) = { int32(4) }
    .field public !T element
}

.class public Secret extends [mscorlib]System.Object
{
    .field private int32 count
    .field public valuetype Four`1<string> names
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method private instance !!T Echo<T>(!!T item) { ldarg.1 ret }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static class Secret Create()
    {
        .custom instance void System.Runtime.CompilerServices.UnsafeAccessorAttribute::.ctor(valuetype System.Runtime.CompilerServices.UnsafeAccessorKind) = { int32(0) }
    }
    .method public static !!T Echo<T>(class Secret secret, !!T item)
    {
        .custom instance void System.Runtime.CompilerServices.UnsafeAccessorAttribute::.ctor(valuetype System.Runtime.CompilerServices.UnsafeAccessorKind) = { int32(1) }
    }
    .method public static int32& Count(class Secret secret)
    {
        .custom instance void System.Runtime.CompilerServices.UnsafeAccessorAttribute::.ctor(valuetype System.Runtime.CompilerServices.UnsafeAccessorKind) = { int32(3) property string Name = string('count') }
    }
    .method public static !!T Pass<byreflike T>(!!T item) noinlining { ldarg.0 ret }
    .method public static int32 Run(valuetype Four`1<int16> numbers)
    {
        .locals init (valuetype Cursor cursor, class Secret secret)
        call class Secret Program::Create()
        dup
        call !!0 Program::Echo<class Secret>(class Secret, !!0)
        stloc.1
        ldloca.s cursor
        ldloc.1
        call int32& Program::Count(class Secret)
        stfld int32& Cursor::position
        ldloca.s cursor
        ldflda valuetype Slice`1<string> Cursor::texts
        ldloc.1
        ldflda valuetype Four`1<string> Secret::names
        ldflda !0 valuetype Four`1<string>::element
        stfld !0& valuetype Slice`1<string>::first
        ldloc.0
        call !!0 Program::Pass<valuetype Cursor>(!!0)
        ldfld int32& Cursor::position
        ldind.i4
        ret
    }
}
