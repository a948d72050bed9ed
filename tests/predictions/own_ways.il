// Where CoreCLR goes its own way, and the model follows it. docs/typesystem.md lists these.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 8:0:0:0 }
.assembly program { }
#define OBSERVE ".method public static int32"
#define STRUCT "extends [mscorlib]System.ValueType"
#define LOADED "pop ldc.i4.1 ret"
#define CONSTRUCTOR ".method public void .ctor() { ret }"
#define BYREF_LIKE ".custom instance void [System.Runtime]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor()"
#define PRESERVE ".custom instance void [System.Runtime]System.Runtime.CompilerServices.PreserveBaseOverridesAttribute::.ctor()"
#define INLINE_ARRAY ".custom instance void [System.Runtime]System.Runtime.CompilerServices.InlineArrayAttribute::.ctor(int32)"

// A slot that one class takes both by name and by MethodImpl.
.class public Base<T>
{
    .method public newslot virtual int32 M() { ldc.i4.1 ret }
}
.class public Twice<T> extends class Base<!T>
{
    CONSTRUCTOR
    .method public virtual int32 M() { ldc.i4.2 ret }
    .method private newslot virtual int32 X() { .override method instance int32 class Base<!T>::M() ldc.i4.3 ret }
}
.class public Plain
{
    .method public newslot virtual int32 M() { ldc.i4.1 ret }
    .method public newslot virtual int32 G<U>() { ldc.i4.1 ret }
}
.class public PlainTwice extends Plain
{
    CONSTRUCTOR
    .method public virtual int32 M() { ldc.i4.2 ret }
    .method private newslot virtual int32 X() { .override Plain::M ldc.i4.3 ret }
    .method public virtual int32 G<U>() { ldc.i4.2 ret }
    .method private newslot virtual int32 Y<U>() { .override Plain::G ldc.i4.3 ret }
}

.class public Secret { .method private newslot virtual int32 M() { ldc.i4.1 ret } }
.class public SecretTwice extends Secret
{
    CONSTRUCTOR
    .method public virtual int32 M() { ldc.i4.2 ret }
    .method private newslot virtual int32 X() { .override Secret::M ldc.i4.3 ret }
    .method public int32 Relay() { ldarg.0 callvirt instance int32 [program]SecretTwice::M() ret }
}

// The attribute on a body counts for that body's own slot too.
.class public First { .method public newslot virtual int32 A() { ldc.i4.1 ret } }
.class public Second extends First { .method public newslot virtual int32 B() { PRESERVE .override First::A ldc.i4.2 ret } }
.class public Third extends Second { .method public newslot virtual int32 C() { .override First::A ldc.i4.3 ret } }
.class public Fourth extends Third { CONSTRUCTOR .method public newslot virtual int32 D() { .override Second::B ldc.i4.4 ret } }

.class public abstract Emptied extends First
{
    .method public final virtual int32 A() { ldc.i4.2 ret }
    .method public newslot abstract virtual int32 B() { .override First::A }
}
.class public Refilled extends Emptied { CONSTRUCTOR .method public virtual int32 B() { ldc.i4.3 ret } }
.class public abstract sealed Hollow { .method public newslot abstract virtual int32 M() { } }

// A virtual method behind a nearer one that is not.
.class public Hiding extends Plain { .method public int32 M() { ldc.i4.2 ret } }
.class public Below extends Hiding { CONSTRUCTOR }

// Constrained calls in shared code.
.class public interface abstract I<T>
{
    .method public static abstract virtual int32 S() { }
    .method public newslot virtual int32 M() { ldc.i4.1 ret }
}
.class public interface abstract Again implements class I<string>
{
    .method private static abstract virtual int32 X() { .override method int32 class I<string>::S() }
}
.class public Bodiless implements Again { }
.class public interface abstract J<T> { .method public newslot virtual int32 M() { ldc.i4.1 ret } }
.class public sealed Early STRUCT implements class J<object>, class J<string>
{
    .field public int32 count
    .method private newslot virtual int32 X() { .override method instance int32 class J<object>::M() ldarg.0 ldc.i4.1 stfld int32 Early::count ldc.i4.2 ret }
}
.class public sealed Late STRUCT implements class J<string>, class J<object>
{
    .method private newslot virtual int32 X() { .override method instance int32 class J<object>::M() ldc.i4.2 ret }
}

.class public sealed Merged<T, U> STRUCT implements class J<!T>, class J<!U>
{
    .field public int32 count
    .method private newslot virtual int32 X() { .override method instance int32 class J<!T>::M() ldarg.0 ldc.i4.1 stfld int32 valuetype Merged<!T, !U>::count ldc.i4.2 ret }
}

// Loading.
.class public sealed Empty<T> STRUCT { }
.class public sealed Exact<T> STRUCT { .field valuetype Empty<valuetype Exact<!T>> f }
.class public sealed Inexact<T> STRUCT { .field valuetype Empty<valuetype Inexact<int32>> f }
.class public sealed Stack STRUCT { BYREF_LIKE .field uint8 first .field int64 second }
.class public sealed sequential Gapped STRUCT { BYREF_LIKE .size 16 .field int64 first }
.class public Keeper<byreflike T> { .field static !T f }
.class public Picky<class T> { .method public static int32 One() { ldc.i4.1 ret } }
.class public Careless<T>
{
    .method public static int32 Names() { ldtoken class Picky<!T> LOADED }
    .method public static int32 Calls() { call int32 class Picky<!T>::One() ret }
}
.class public Typed { .field static typedref f }
.class public Bound<(valuetype Inexact<int32>) T> { }
.class public sealed auto Three STRUCT { INLINE_ARRAY = (01 00 03 00 00 00 00 00) .field uint8 f }
.class public sealed sequential HoldsThree STRUCT { .field valuetype Three f }
.class public sealed sequential PacksThree STRUCT { .pack 2 .field valuetype Three f }
.class public sealed explicit PlacesThree STRUCT { .field [0] valuetype Three f }
.class public sealed sequential ThreeAndObject STRUCT { .field valuetype Three f .field object g }
.class public sealed explicit InPadding STRUCT { BYREF_LIKE .field [0] valuetype Gapped f .field [8] object g }
.class public sealed explicit OnData STRUCT { BYREF_LIKE .field [0] valuetype Gapped f .field [0] object g }

.class public interface abstract Mark<T> { }
.class public interface abstract Choosy<class T> { .method public newslot virtual int32 M() { ldc.i4.1 ret } }
.class public interface abstract Lax<T> implements class Choosy<!T> { }
.class public sealed Selfish STRUCT implements class Choosy<object>, class Choosy<valuetype Selfish> { }
.class public Clash<T> implements class Mark<string>, class Mark<!T> { }
.class public Keeps<T> { .field static valuetype Inexact<int32> f }
.class public BoundByClash<(class Clash<string>) T> { }
.class public BoundByKeeps<(class Keeps<int32>) T> { }
.class public BoundLazily<(class Mark<class Clash<string>>) T> { }
.class public Wide { .method public newslot virtual object M() { ldnull ret } }
.class public GivesClash extends Wide { .method public newslot virtual class Clash<string> M() { .override method instance object Wide::M() ldnull ret } }
.class public GivesKeeps extends Wide { .method public newslot virtual class Keeps<int32> M() { .override method instance object Wide::M() ldnull ret } }
.class public interface abstract Stores<byreflike T> { .field static !T f }
.class public sealed Stored<T> STRUCT implements class Stores<valuetype Stored<!T>> { BYREF_LIKE }
.class public sealed Lenient<byreflike T> STRUCT { }
.class public Leaks<byreflike T> { .field valuetype Lenient<valuetype Empty<!T>> f }
.class public sealed StackOf<T> STRUCT { BYREF_LIKE }
.class public Unsealed extends [mscorlib]System.Enum { .field public specialname rtspecialname int32 value__ }
.class public Astray { .method public virtual void X() { .override method instance void class Mark<string>::Gone() ret } }
.class public Forgetful<T> { .method public static int32 Calls() { call int32 class Picky<!T>::Gone() ret } }
.class public LeaksStatically<byreflike T> { .field static valuetype Empty<!T> f }
.class public LeaksPlainly<byreflike T, U> { .field valuetype Lenient<valuetype Empty<!T>> f }
.class public Marked implements class Mark<string> { .method public virtual void X() { .override method instance void class Mark<string>::Gone() ret } }
.class public BelowMarked extends Marked implements [program]Absent { }
.class public interface abstract Maker<+T> { .method public static abstract virtual int32 S() { } }
.class public interface abstract Makes implements class Maker<string> { .method private static int32 X() { .override method int32 class Maker<string>::S() ldc.i4.1 ret } }
.class public NeedsMaker<(class Maker<object>) T> { }

.class public Program
{
    .method static int32 Static<(class I<!!V>) U, V>() { constrained. !!U call int32 class I<!!V>::S() ret }
    .method static int32 Call<(class J<!!V>) U, V>(!!U&) { ldarg.0 constrained. !!U callvirt instance int32 class J<!!V>::M() ret }
    .method static int32 Bounded<(class Mark<class Clash<string>>) U>() { ldc.i4.1 ret }

    OBSERVE call_0() { newobj instance void PlainTwice::.ctor() call instance int32 PlainTwice::M() ret } // => 3
    OBSERVE call_1() { newobj instance void class Twice<int32>::.ctor() call instance int32 class Twice<int32>::M() ret } // => 1
    OBSERVE call_2() { newobj instance void PlainTwice::.ctor() callvirt instance int32 PlainTwice::G<int32>() ret } // => System.MethodAccessException
    OBSERVE call_3() { call int32 Program::Static<class Bodiless, string>() ret } // => System.InvalidProgramException
    OBSERVE call_4() { constrained. Bodiless call int32 class I<string>::S() ret } // => System.EntryPointNotFoundException
    OBSERVE call_5() // => 2
    {
        .locals init (valuetype Early) ldloca 0 call int32 Program::Call<valuetype Early, object>(!!0&) ldloc.0 ldfld int32 Early::count add ret
    }
    OBSERVE call_6() { .locals init (valuetype Late) ldloca 0 call int32 Program::Call<valuetype Late, string>(!!0&) ret } // => System.NotSupportedException
    OBSERVE call_7() { newobj instance void Below::.ctor() callvirt instance int32 [program]Below::M() ret } // => 1
    OBSERVE call_8() { constrained. class I<string> call int32 class I<string>::S() ret } // => System.Runtime.AmbiguousImplementationException
    OBSERVE call_9() { newobj instance void SecretTwice::.ctor() call instance int32 SecretTwice::Relay() ret } // => 3
    OBSERVE call_10() { newobj instance void Fourth::.ctor() callvirt instance int32 Third::C() ret } // => 4
    OBSERVE call_11() { ldnull callvirt instance int32 Hollow::M() ret } // => System.BadImageFormatException
    OBSERVE call_12() // => 3
    {
        .locals init (valuetype Merged<object, string>)
        ldloca 0 call int32 Program::Call<valuetype Merged<object, string>, object>(!!0&)
        ldloc.0 ldfld int32 valuetype Merged<object, string>::count add ret
    }
    OBSERVE call_13() { .locals init (valuetype Selfish) ldloc.0 box Selfish callvirt instance int32 class Choosy<object>::M() ret } // => System.TypeLoadException
    OBSERVE call_14() { call int32 class Forgetful<string>::Calls() ret } // => System.MissingMethodException
    OBSERVE call_15() { call int32 [program]Program::Gone<class [program]Absent>() ret } // => System.TypeLoadException
    OBSERVE call_16() { newobj instance void Refilled::.ctor() callvirt instance int32 Emptied::A() ret } // => System.BadImageFormatException
    OBSERVE array_0() // => System.ArrayTypeMismatchException
    {
        ldc.i4.1 newarr object ldc.i4.0 call instance object& object[0...]::Address(int32) pop ldc.i4.0 ret
    }
    OBSERVE cast_0() { ldc.i4.1 newarr method void *() isinst method instance void *()[] ldnull ceq ret } // => 1
    OBSERVE load_0() { ldtoken valuetype Exact<int32> LOADED } // => 1
    OBSERVE load_1() { ldtoken valuetype Inexact<int32> LOADED } // => System.TypeLoadException
    OBSERVE load_2() { ldtoken class Keeper<valuetype Stack> LOADED } // => System.TypeLoadException
    OBSERVE load_3() { ldtoken Typed LOADED } // => 1
    OBSERVE load_5() { ldtoken Bound LOADED } // => System.TypeLoadException
    OBSERVE load_6() { ldtoken HoldsThree LOADED } // => System.InvalidProgramException
    OBSERVE load_7() { ldtoken PacksThree LOADED } // => 1
    OBSERVE load_8() { ldtoken PlacesThree LOADED } // => System.InvalidProgramException
    OBSERVE load_9() { ldtoken ThreeAndObject LOADED } // => 1
    OBSERVE load_10() { ldtoken InPadding LOADED } // => 1
    OBSERVE load_12() { call int32 class Careless<string>::Names() ret } // => 1
    OBSERVE load_13() { call int32 class Careless<string>::Calls() ret } // => System.TypeLoadException
    OBSERVE load_11() { ldtoken OnData LOADED } // => System.TypeLoadException
    OBSERVE load_14() { call int32 Program::Bounded<int32>() ret } // => System.TypeLoadException
    OBSERVE load_15() { ldtoken BoundByClash LOADED } // => System.TypeLoadException
    OBSERVE load_16() { ldtoken BoundByKeeps LOADED } // => System.TypeLoadException
    OBSERVE load_17() { ldtoken BoundLazily LOADED } // => 1
    OBSERVE load_18() { ldtoken GivesClash LOADED } // => System.TypeLoadException
    OBSERVE load_19() { ldtoken GivesKeeps LOADED } // => 1
    OBSERVE load_20() { ldtoken valuetype Stored<int32> LOADED } // => 1
    OBSERVE load_21() { ldtoken valuetype Stored<string> LOADED } // => System.TypeLoadException
    OBSERVE load_22() { ldtoken class Lax<int32> LOADED } // => 1
    OBSERVE load_23() { ldtoken Selfish LOADED } // => 1
    OBSERVE load_24() { ldtoken class Leaks<valuetype StackOf<object>> LOADED } // => 1
    OBSERVE load_25() { ldtoken Unsealed LOADED } // => 1
    OBSERVE load_26() { ldtoken Astray LOADED } // => System.TypeLoadException
    OBSERVE load_27() { ldtoken class LeaksStatically<valuetype StackOf<object>> LOADED } // => System.TypeLoadException
    OBSERVE load_28() { ldtoken class LeaksPlainly<valuetype Stack, object> LOADED } // => System.TypeLoadException
    OBSERVE load_29() { ldtoken BelowMarked LOADED } // => System.MissingMethodException
    OBSERVE load_30() { ldtoken class NeedsMaker<class Makes> LOADED } // => 1
}
