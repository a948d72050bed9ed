// Co- and contravariant interfaces and delegates, with calls and casts that only variance allows.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly variance { .ver 1:0:0:0 }
.module variance.dll

.class interface public abstract ISource`1<+T>
{
    .method public newslot abstract virtual instance !T Take() {}
}

.class interface public abstract ISink`1<-T>
{
    .method public newslot abstract virtual instance void Put(!T item) {}
}

.class interface public abstract IPipe`2<-In, +Out> implements class ISink`1<!In>, class ISource`1<!Out>
{
    .method public newslot abstract virtual instance class ISource`1<!Out[]> Feed(class [mscorlib]System.Func`1<!In> supply) {}
}

.class public Animal extends [mscorlib]System.Object
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
}

.class public Cat extends Animal
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void Animal::.ctor()
        ret
    }
}

.class public Shelter`1<.ctor (Animal) T> extends [mscorlib]System.Object implements class IPipe`2<object, !T>, class ISink`1<object>, class ISource`1<!T>
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public newslot virtual instance !T Take()
    {
        call !!0 [mscorlib]System.Activator::CreateInstance<!T>()
        ret
    }
    .method public newslot virtual instance void Put(object item) { ret }
    .method public newslot virtual instance class ISource`1<!T[]> Feed(class [mscorlib]System.Func`1<object> supply) { ldnull ret }
}

.class public sealed Cattery extends class Shelter`1<class Cat> implements class ISource`1<string>
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void class Shelter`1<class Cat>::.ctor()
        ret
    }
    .method private final newslot virtual instance string Name()
    {
        .override method instance !0 class ISource`1<string>::Take()
        ldstr "cattery"
        ret
    }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static object Exact()
    {
        newobj instance void Cattery::.ctor()
        dup
        ldstr "food"
        callvirt instance void class ISink`1<string>::Put(!0)
        callvirt instance !0 class ISource`1<class Animal>::Take()
        ret
    }
    .method public static object Unknown(object candidate)
    {
        ldarg.0
        castclass class IPipe`2<class Cat, class Animal>
        ldnull
        callvirt instance class ISource`1<!1[]> class IPipe`2<class Cat, class Animal>::Feed(class [mscorlib]System.Func`1<!0>)
        isinst class ISource`1<class [mscorlib]System.Collections.Generic.IEnumerable`1<object>>
        ret
    }
    .method public static class [mscorlib]System.Func`1<object> Bind(class Cattery cattery)
    {
        ldarg.0
        dup
        ldvirtftn instance !0 class ISource`1<class Cat>::Take()
        newobj instance void class [mscorlib]System.Func`1<class Cat>::.ctor(object, native int)
        ret
    }
}
