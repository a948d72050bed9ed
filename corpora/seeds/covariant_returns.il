// Overrides that narrow their return type, through a chain and through generics. Mono 6.8 lacks them.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly covariant_returns { .ver 1:0:0:0 }
.module covariant_returns.dll

.class private sealed System.Runtime.CompilerServices.PreserveBaseOverridesAttribute extends [mscorlib]System.Attribute
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Attribute::.ctor()
        ret
    }
}

.class public Factory extends [mscorlib]System.Object
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public newslot virtual instance object Make() { ldarg.0 ret }
    .method public newslot virtual instance class [mscorlib]System.Collections.Generic.IEnumerable`1<!!T> Many<T>() { ldnull ret }
}

.class public Typed`1<class (Factory) T> extends Factory
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void Factory::.ctor()
        ret
    }
    .method public newslot virtual instance !T Make()
    {
        .custom instance void System.Runtime.CompilerServices.PreserveBaseOverridesAttribute::.ctor() = (01 00 00 00)
        .override method instance object Factory::Make()
        ldarg.0
        unbox.any !T
        ret
    }
    .method public newslot virtual instance !!U[] Many<U>()
    {
        .custom instance void System.Runtime.CompilerServices.PreserveBaseOverridesAttribute::.ctor() = (01 00 00 00)
        .override method instance class [mscorlib]System.Collections.Generic.IEnumerable`1<!!0> Factory::Many<[1]>()
        ldc.i4.0
        newarr !!U
        ret
    }
}

.class public sealed Exact extends class Typed`1<class Factory>
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void class Typed`1<class Factory>::.ctor()
        ret
    }
    .method public newslot virtual instance class Exact Make()
    {
        .custom instance void System.Runtime.CompilerServices.PreserveBaseOverridesAttribute::.ctor() = (01 00 00 00)
        .override method instance !0 class Typed`1<class Factory>::Make()
        ldarg.0
        ret
    }
    .method public static object Run(class Factory unknown)
    {
        ldarg.0
        callvirt instance class [mscorlib]System.Collections.Generic.IEnumerable`1<!!0> Factory::Many<int32>()
        pop
        newobj instance void Exact::.ctor()
        callvirt instance object Factory::Make()
        ret
    }
}
