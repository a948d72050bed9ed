// Static abstract and static virtual interface methods. Mono 6.8 lacks them.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly static_virtuals { .ver 1:0:0:0 }
.module static_virtuals.dll

.class interface public abstract INumber`1<(class INumber`1<!T>) T>
{
    .method public static abstract virtual !T Zero() {}
    .method public static virtual int32 Size()
    {
        sizeof !T
        ret
    }
    .method public static abstract virtual !T From<U>(!!U item) {}
}

.class interface public abstract IWide`1<(class IWide`1<!T>) T> implements class INumber`1<!T>
{
    .method private static int32 WideSize()
    {
        .override method int32 class INumber`1<!T>::Size()
        ldc.i4.s 16
        ret
    }
}

.class public sequential sealed Small extends [mscorlib]System.ValueType implements class INumber`1<valuetype Small>
{
    .field public int32 bits
    .method public static valuetype Small Zero()
    {
        .override method !0 class INumber`1<valuetype Small>::Zero()
        .locals init (valuetype Small zero)
        ldloc.0
        ret
    }
    .method public static valuetype Small From<U>(!!U item)
    {
        .override method !0 class INumber`1<valuetype Small>::From<[1]>(!!0)
        call valuetype Small Small::Zero()
        ret
    }
}

.class public Big`1<X> extends [mscorlib]System.Object implements class IWide`1<class Big`1<!X>>, class INumber`1<class Big`1<!X>>
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method private static class Big`1<!X> Make()
    {
        .override method !0 class INumber`1<class Big`1<!X>>::Zero()
        newobj instance void class Big`1<!X>::.ctor()
        ret
    }
    .method private static class Big`1<!X> Convert<U>(!!U item)
    {
        .override method !0 class INumber`1<class Big`1<!X>>::From<[1]>(!!0)
        ldnull
        ret
    }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static int32 Use<(class INumber`1<!!T>) T>()
    {
        constrained. !!T
        call !0 class INumber`1<!!T>::Zero()
        constrained. !!T
        call !0 class INumber`1<!!T>::From<!!T>(!!0)
        pop
        constrained. !!T
        ldftn int32 class INumber`1<!!T>::Size()
        calli int32()
        ret
    }
    .method public static int32 Run()
    {
        call int32 Program::Use<valuetype Small>()
        call int32 Program::Use<class Big`1<string>>()
        add
        constrained. class Big`1<int32>
        call int32 class INumber`1<class Big`1<int32>>::Size()
        add
        ret
    }
}
