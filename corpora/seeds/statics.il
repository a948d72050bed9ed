// Static constructors that ILC can run at compile time, RVA data, thread statics and a module initializer.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly statics { .ver 1:0:0:0 }
.module statics.dll

.method private static specialname rtspecialname void .cctor()
{
    ldc.i4.1
    stsfld int32 Tables::ready
    ret
}

.class public sequential sealed Point extends [mscorlib]System.ValueType
{
    .field public int32 x
    .field public float64 y
    .method public specialname rtspecialname instance void .ctor(int32 x)
    {
        ldarg.0
        ldarg.1
        stfld int32 Point::x
        ldarg.0
        ldarg.1
        conv.r8
        stfld float64 Point::y
        ret
    }
}

.class public abstract sealed beforefieldinit Tables extends [mscorlib]System.Object
{
    .class nested private explicit sealed Twelve extends [mscorlib]System.ValueType
    {
        .pack 4
        .size 12
    }
    .field private static initonly valuetype Tables/Twelve bytes at primes_data
    .field public static int64 magic at magic_data
    .field public static int32 ready
    .field public static initonly int32[] primes
    .field public static initonly valuetype Point origin
    .field public static initonly object boxed
    .field public static initonly class [mscorlib]System.Func`2<int32, int32> function
    .method private static int32 Triangle(int32 count)
    {
        .locals init (int32 sum)
    next:
        ldloc.0
        ldarg.0
        add
        stloc.0
        ldarg.0
        ldc.i4.1
        sub
        dup
        starg.s count
        brtrue.s next
        ldloc.0
        ret
    }
    .method private static specialname rtspecialname void .cctor()
    {
        ldc.i4.3
        newarr [mscorlib]System.Int32
        dup
        ldtoken field valuetype Tables/Twelve Tables::bytes
        call void [mscorlib]System.Runtime.CompilerServices.RuntimeHelpers::InitializeArray(class [mscorlib]System.Array, valuetype [mscorlib]System.RuntimeFieldHandle)
        stsfld int32[] Tables::primes
        ldc.i4.4
        call int32 Tables::Triangle(int32)
        newobj instance void Point::.ctor(int32)
        dup
        stsfld valuetype Point Tables::origin
        box Point
        stsfld object Tables::boxed
        ldnull
        ldftn int32 Tables::Triangle(int32)
        newobj instance void class [mscorlib]System.Func`2<int32, int32>::.ctor(object, native int)
        stsfld class [mscorlib]System.Func`2<int32, int32> Tables::function
        ret
    }
}

.class public Cache`1<T> extends [mscorlib]System.Object
{
    .field public static initonly class Cache`1<!T> single
    .field public static !T current
    .custom instance void [mscorlib]System.ThreadStaticAttribute::.ctor() = (01 00 00 00)
    .field public string label
    .field public int32 size
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method private static specialname rtspecialname void .cctor()
    {
        newobj instance void class Cache`1<!T>::.ctor()
        dup
        ldstr "cache"
        stfld string class Cache`1<!T>::label
        dup
        ldsflda valuetype Point Tables::origin
        ldfld int32 Point::x
        stfld int32 class Cache`1<!T>::size
        stsfld class Cache`1<!0> class Cache`1<!T>::single
        ret
    }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .field private static int64 depth
    .custom instance void [mscorlib]System.ThreadStaticAttribute::.ctor() = (01 00 00 00)
    .method public static int32 Run()
    {
        ldsfld int64 Tables::magic
        stsfld int64 Program::depth
        ldsfld class Cache`1<!0> class Cache`1<int32>::single
        ldfld string class Cache`1<int32>::label
        stsfld !0 class Cache`1<string>::current
        ldsfld class [mscorlib]System.Func`2<int32, int32> Tables::function
        ldsfld int32[] Tables::primes
        ldc.i4.2
        ldelem.i4
        callvirt instance !1 class [mscorlib]System.Func`2<int32, int32>::Invoke(!0)
        ret
    }
}

.data magic_data = int64(0x0123456789ABCDEF)
.data primes_data = bytearray (02 00 00 00 03 00 00 00 05 00 00 00)
