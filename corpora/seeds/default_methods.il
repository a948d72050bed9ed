// Default interface methods: overridden in a diamond, made abstract again, generic, and called on a struct.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly default_methods { .ver 1:0:0:0 }
.module default_methods.dll

.class interface public abstract IBase
{
    .field public static int32 calls
    .method public newslot virtual instance int32 Rank()
    {
        ldarg.0
        call instance int32 IBase::Hidden()
        ret
    }
    .method private instance int32 Hidden()
    {
        ldsfld int32 IBase::calls
        ret
    }
}

.class interface public abstract ILeft implements IBase
{
    .method private final virtual instance int32 LeftRank()
    {
        .override IBase::Rank
        ldc.i4.1
        ret
    }
}

.class interface public abstract IRight implements IBase
{
    .method private final abstract virtual instance int32 RightRank()
    {
        .override IBase::Rank
    }
}

.class interface public abstract IBoth`1<T> implements ILeft, IRight, IBase
{
    .method private final virtual instance int32 BothRank()
    {
        .override IBase::Rank
        sizeof !T
        ret
    }
    .method public newslot virtual instance object Pair<U>()
    {
        ldc.i4.1
        newarr valuetype [mscorlib]System.Collections.Generic.KeyValuePair`2<!T, !!U>
        ret
    }
}

.class public Left extends [mscorlib]System.Object implements ILeft, IBase
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
}

.class public sealed Both`1<T> extends Left implements class IBoth`1<!T>, ILeft, IRight, IBase
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void Left::.ctor()
        ret
    }
}

.class public sequential sealed Value extends [mscorlib]System.ValueType implements ILeft, IBase
{
    .field public int32 number
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static int32 RankOf<(IBase) T>(!!T item)
    {
        ldarga.s item
        constrained. !!T
        callvirt instance int32 IBase::Rank()
        ret
    }
    .method public static int32 Run(valuetype Value item)
    {
        newobj instance void class Both`1<string>::.ctor()
        callvirt instance object class IBoth`1<string>::Pair<int16>()
        pop
        newobj instance void class Both`1<int64>::.ctor()
        callvirt instance int32 IBase::Rank()
        newobj instance void Left::.ctor()
        call int32 Program::RankOf<class Left>(!!0)
        add
        ldarg.0
        call int32 Program::RankOf<valuetype Value>(!!0)
        add
        ret
    }
}
