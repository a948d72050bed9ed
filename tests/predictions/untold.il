// What the interpreter must not answer. Each observation states the reason. None of this is ever run.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 8:0:0:0 }
.assembly program { }
#define OBSERVE ".method public static int32"
#define STRUCT "extends [mscorlib]System.ValueType"
#define PRESERVE ".custom instance void [System.Runtime]System.Runtime.CompilerServices.PreserveBaseOverridesAttribute::.ctor()"

.class public A
{
    .field public int32 number
    .field public class A next
    .field private static int32 secret
    .method public void .ctor() { ret }
    .method public int32 Plain() { ldc.i4.0 ret }
    .method public newslot virtual int32 Virtual() { ldc.i4.0 ret }
    .method public newslot virtual int32 Generic<T>(int32) { ldc.i4.0 ret }
    .method public static int32 Take(class A) { ldc.i4.0 ret }
    .method public static class A Give() { ldstr "" ret }
    .method public static int32& Dangle() { .locals init (int32) ldloca 0 ret }
    .method public static int32 Change(object&) { ldc.i4.0 ret }
}
.class public Own extends [mscorlib]System.Exception { .method public void .ctor() { ret } }
.class public sealed auto Free STRUCT { .field public uint8 first .field public int64 second }
.class public sealed sequential Padded STRUCT { .field public uint8 first .field public int32 second }
.class public sealed explicit Both STRUCT { .field [0] public object anything .field [0] public class A exact }
.class public Log { .field public static int32 count }
.class public Shared<T> { .method public static int32 Zero() { ldc.i4.0 ret } }
.class public beforefieldinit Loud
{
    .field public static int32 number
    .method static void .cctor() { ldc.i4.1 stsfld int32 Log::count ret }
}
.class public First { .method public newslot virtual void A() { ret } }
.class public Second extends First { .method public newslot virtual void B() { PRESERVE .override First::A ret } }
.class public Third extends Second { .method public newslot virtual void C() { .override First::A ret } }
.class public Joins extends Third { .method public virtual void C() { ret } }
.class public Fourth extends Third { }
.class public Fifth extends Fourth { }
.class public interface abstract Asked<T> { .method public newslot virtual int32 M() { ldc.i4.0 ret } }
.class public interface abstract Offer<T> implements class Asked<string>
{
    .method private final virtual int32 X() { .override method instance int32 class Asked<string>::M() ldc.i4.1 ret }
}
.class public sealed Torn STRUCT implements class Offer<int32>, class Offer<string>, class Asked<object> { }

.class public Program
{
    .field static int32 kept
    .field static int32 stored at STORED
    .data STORED = int32(1)

    OBSERVE init_0() { ldsfld int32 Loud::number ldsfld int32 Log::count add ret } // => it depends on when a beforefieldinit constructor runs
    OBSERVE init_1() { ldsfld int32 Program::kept ret } // => it depends on an earlier observation that has no answer
    OBSERVE type_0() { ldstr "" callvirt instance int32 A::Virtual() ret } // => a receiver is of the wrong type
    OBSERVE type_1() { ldstr "" call instance int32 A::Plain() ret } // => an object is of the wrong type
    OBSERVE type_2() { ldstr "" call int32 A::Take(class A) ret } // => an object is of the wrong type
    OBSERVE type_3() { call class A A::Give() pop ldc.i4.0 ret } // => an object is of the wrong type
    OBSERVE type_4() { ldstr "" ldfld int32 A::number ret } // => an object is of the wrong type
    OBSERVE type_5() { newobj instance void A::.ctor() ldstr "" stfld class A A::next ldc.i4.0 ret } // => an object is of the wrong type
    OBSERVE type_6() { .locals init (class A) ldstr "" stloc.0 ldc.i4.0 ret } // => an object is of the wrong type
    OBSERVE type_7() { .locals init (valuetype Free, valuetype Padded) ldloc.0 stloc.1 ldc.i4.0 ret } // => a value is of the wrong type
    OBSERVE type_8() { .locals init (valuetype Free) ldloca 0 ldfld int32 Padded::second ret } // => a pointer is of the wrong type
    OBSERVE type_9() { .locals init (class A) ldloca 0 call int32 A::Change(object&) ret } // => a byref is of the wrong type
    OBSERVE type_10() // => an object is of the wrong type
    {
        .locals init (valuetype Both) ldloca 0 ldstr "" stfld object Both::anything ldloca 0 ldfld class A Both::exact pop ldc.i4.0 ret
    }
    OBSERVE type_11() { ldc.i4.1 newarr int32 ldc.i4.0 ldelem.i8 conv.i4 ret } // => an array is of the wrong type
    OBSERVE type_12() { ldftn int32 A::Take(class A) calli int32() ret } // => calli does not fit its method
    OBSERVE type_13() { ldnull ldc.i4.0 ldelem Free ldnull cgt.un ret } // => a value is of the wrong type
    OBSERVE memory_0() { .locals (int32) ldloc.0 ret } // => it depends on uninitialized memory
    OBSERVE memory_1() { call int32& A::Dangle() ldind.i4 ret } // => a pointer outlives its variable
    OBSERVE memory_2() { .locals init (valuetype Padded) ldloca 0 ldind.i4 ret } // => it depends on padding
    OBSERVE memory_3() { .locals init (int32) ldloca 0 conv.u conv.i4 ret } // => it depends on an address
    OBSERVE memory_4() { .locals init (int32) ldloca 0 ldind.i8 conv.i4 ret } // => an access is out of bounds
    OBSERVE layout_0() { sizeof Free ret } // => it depends on an automatic layout
    OBSERVE layout_1() { .locals init (valuetype Free) ldloca 0 ldflda uint8 Free::first ldloca 0 sub conv.i4 ret } // => it depends on an automatic layout
    OBSERVE number_0() { ldc.i4.1 ldc.i4 33 shl ret } // => it depends on a shift or a conversion that is out of range
    OBSERVE number_1() { ldc.r8 1e30 conv.i4 ret } // => it depends on a shift or a conversion that is out of range
    OBSERVE field_0() { ldsfld int32 A::secret ret } // => it names something that it may not access
    OBSERVE field_1() { ldc.i4.2 stsfld int32 Program::stored ldc.i4.0 ret } // => it writes to a read-only static field
    OBSERVE call_0() { jmp int32 class Shared<string>::Zero() } // => jmp cannot pass on a generic context
    OBSERVE call_1() { ldnull ldvirtftn instance int32 A::Plain() pop ldc.i4.0 ret } // => CoreCLR does not check for null where ldvirtftn has only one possible target
    OBSERVE call_2() { ldnull ldc.i4.1 ldc.i4.0 div callvirt instance int32 A::Generic<string>(int32) ret } // => CoreCLR may test the receiver of a generic virtual call before it computes the arguments
    OBSERVE call_3() // => it depends on which default methods CoreCLR has compiled before
    {
        .locals init (valuetype Torn)
        ldloc.0 box Torn callvirt instance int32 class Asked<object>::M() pop
        ldloca 0 constrained. Torn callvirt instance int32 class Asked<object>::M() pop
        ldloc.0 box Torn callvirt instance int32 class Asked<string>::M() ret
    }
    OBSERVE load_0() { ldtoken Joins pop ldc.i4.0 ret } // => it depends on which bases CoreCLR has loaded before
    OBSERVE load_1() { ldtoken Fifth pop ldc.i4.0 ret } // => it depends on which bases CoreCLR has loaded before
    OBSERVE throw_0() { newobj instance void Own::.ctor() throw } // => it depends on the name of one of the program's types
    OBSERVE flow_0() { call int32 Program::flow_0() ret } // => calls nest too deeply
    OBSERVE flow_1() { again: br again } // => it takes too many steps
}
