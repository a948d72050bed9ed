// What the interpreter must answer. Each observation states its answer, and CoreCLR must give the same.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 8:0:0:0 }
.assembly program { }
#define OBSERVE ".method public static int32"
#define STRUCT "extends [mscorlib]System.ValueType"

.class public Log
{
    .field public static int32 digits
    .method public static void Add(int32) { ldsfld int32 Log::digits ldc.i4 10 mul ldarg.0 add stsfld int32 Log::digits ret }
    .method public static int32 Take() { ldsfld int32 Log::digits ldc.i4.0 stsfld int32 Log::digits ret }
}
.class public First
{
    .field public static int32 number
    .method static void .cctor() { ldc.i4.1 call void Log::Add(int32) ldsfld int32 Second::number ldc.i4.1 add stsfld int32 First::number ret }
}
.class public Second
{
    .field public static int32 number
    .method static void .cctor() { ldc.i4.2 call void Log::Add(int32) ldsfld int32 First::number ldc.i4 40 add stsfld int32 Second::number ret }
}
.class public Failing
{
    .method static void .cctor() { ldnull throw }
    .method public static int32 Touch() { ldc.i4.0 ret }
}
.class public beforefieldinit Lazy
{
    .field public static int32 number
    .method static void .cctor() { ldc.i4 77 stsfld int32 Lazy::number ret }
}
.class public Throwing { .method public void .ctor() { ldnull throw } }
.class public sealed explicit Union STRUCT { .field [0] public int64 whole .field [4] public int16 part }
.class public sealed sequential Packed STRUCT { .pack 2 .field public uint8 first .field public int64 second }
.class public sealed auto Shade extends [mscorlib]System.Enum { .field public specialname rtspecialname int32 value__ }

.class public Program
{
    .method static void Fail() { .try { ldnull throw } finally { ldc.i4.2 call void Log::Add(int32) endfinally } }
    .method static int32 Count(int32) { ldarg.0 brtrue again ldc.i4.7 ret again: ldarg.0 ldc.i4.1 sub tail. call int32 Program::Count(int32) ret }
    .method static int32 Length(string) { ldarg.0 callvirt instance int32 [mscorlib]System.String::get_Length() ret }

    OBSERVE number_0() { ldc.i4 0x80000000 ldc.i4.m1 div ret } // => System.OverflowException
    OBSERVE number_1() { ldc.i4.1 ldc.i4.0 rem.un ret } // => System.DivideByZeroException
    OBSERVE number_2() { ldc.i4.m1 conv.u8 ldc.i4 31 shr.un conv.i4 ret } // => 1
    OBSERVE number_3() { ldc.r8 -0.5 conv.ovf.u1 ret } // => 0
    OBSERVE number_4() { ldc.r4 16777216.0 ldc.r4 1.0 add conv.i4 ret } // => 16777216
    OBSERVE number_5() { ldc.r8 0.0 dup div dup cgt.un ret } // => 1
    OBSERVE number_6() { ldc.i4.m1 conv.i8 dup mul.ovf.un conv.i4 ret } // => System.OverflowException
    OBSERVE flow_0() { ldc.i4.1 switch (zero, one) ldc.i4.m1 ret zero: ldc.i4.0 ret one: ldc.i4.5 ret } // => 5
    OBSERVE flow_1() { ldc.i4 2000 call int32 Program::Count(int32) ret } // => 7
    OBSERVE throw_0() // => 123
    {
        .try { call void Program::Fail() leave done }
        filter { pop ldc.i4.1 call void Log::Add(int32) ldc.i4.1 endfilter } { pop ldc.i4.3 call void Log::Add(int32) leave done }
        done: call int32 Log::Take() ret
    }
    OBSERVE throw_1() // => 45
    {
        .try {
            .try { .try { ldnull throw } filter { pop ldc.i4.1 ldc.i4.0 div endfilter } { pop leave done } }
            fault { ldc.i4.4 call void Log::Add(int32) ldc.i4.1 ldc.i4.0 div pop endfinally }
        } catch [mscorlib]System.DivideByZeroException { pop ldc.i4.5 call void Log::Add(int32) leave done }
        catch [mscorlib]System.NullReferenceException { pop leave done }
        done: call int32 Log::Take() ret
    }
    OBSERVE throw_2() { .try { ldnull throw } catch [mscorlib]System.Object { pop rethrow } } // => System.NullReferenceException
    OBSERVE throw_3() // => System.Reflection.TargetInvocationException
    {
        call !!0 [mscorlib]System.Activator::CreateInstance<class Throwing>() pop ldc.i4.0 ret
    }
    OBSERVE init_0() { ldsfld int32 First::number ldc.i4 100 mul call int32 Log::Take() add ldc.i4 4000 sub ret } // => 112
    OBSERVE init_1() { call int32 Failing::Touch() ret } // => System.TypeInitializationException
    OBSERVE init_2() { call int32 Failing::Touch() ret } // => System.TypeInitializationException
    OBSERVE init_3() { ldsfld int32 Lazy::number ret } // => 77
    OBSERVE layout_0() // => -2
    {
        .locals init (valuetype Union) ldloca 0 ldc.i8 0xFFFE00000001 stfld int64 Union::whole ldloc.0 ldfld int16 Union::part ret
    }
    OBSERVE layout_1() // => 12
    {
        .locals init (valuetype Packed) ldloca 0 ldflda int64 Packed::second ldloca 0 sub conv.i4 sizeof Packed add ret
    }
    OBSERVE layout_2() // => 257
    {
        .locals init (native int) ldc.i4.8 localloc stloc.0 ldloc.0 ldc.i4.1 ldc.i4.2 initblk ldloc.0 ldind.i4 ret
    }
    OBSERVE cast_0() { ldc.i4.3 box Shade unbox.any int32 ret } // => 3
    OBSERVE cast_1() { ldc.i4.3 box int32 unbox.any uint32 ret } // => System.InvalidCastException
    OBSERVE cast_2() { ldc.i4.3 box Shade unbox.any valuetype [mscorlib]System.Nullable`1<int32> pop ldc.i4.0 ret } // => System.InvalidCastException
    OBSERVE array_0() { ldc.i4.1 newarr string ldc.i4.0 ldc.i4.0 box int32 stelem.ref ldc.i4.0 ret } // => System.ArrayTypeMismatchException
    OBSERVE array_1() { ldc.i4.1 newarr string ldc.i4.0 readonly. ldelema object ldind.ref ldnull ceq ret } // => 1
    OBSERVE array_2() // => System.ArrayTypeMismatchException
    {
        ldc.i4.1 dup newobj instance void string[,]::.ctor(int32, int32) ldc.i4.5 dup ldc.i4.0 box int32
        call instance void object[,]::Set(int32, int32, object) ldc.i4.0 ret
    }
    OBSERVE array_3() // => System.ArgumentOutOfRangeException
    {
        ldc.i4.1 newarr int32 ldc.i4.1 callvirt instance !0 class [mscorlib]System.Collections.Generic.IList`1<int32>::get_Item(int32) ret
    }
    OBSERVE call_0() // => 4
    {
        ldstr "four" ldftn int32 Program::Length(string) newobj instance void class [mscorlib]System.Func`1<int32>::.ctor(object, native int)
        callvirt instance !0 class [mscorlib]System.Func`1<int32>::Invoke() ret
    }
    OBSERVE call_1() { call int32 [mscorlib]System.Object::Gone() ret } // => System.MissingMethodException
}
