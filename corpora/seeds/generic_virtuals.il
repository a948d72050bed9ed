// Generic virtual methods on classes, interfaces and structs, overridden by name and by MethodImpl.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly generic_virtuals { .ver 1:0:0:0 }
.module generic_virtuals.dll

.class interface public abstract IVisitor`1<R>
{
    .method public newslot abstract virtual instance !R Visit<T>(!!T item) {}
}

.class public Base`1<A> extends [mscorlib]System.Object implements class IVisitor`1<!A>
{
    .field family !A state
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public newslot virtual instance !A Visit<T>(!!T item)
    {
        ldarg.0
        ldfld !0 class Base`1<!A>::state
        ret
    }
    .method public newslot virtual instance !!T[] Fill<class ([mscorlib]System.IComparable) T, U>(!A first, !!U& second)
    {
        ldarg.0
        ldarg.2
        ldobj !!U
        callvirt instance !0 class Base`1<!A>::Visit<!!U>(!!0)
        pop
        ldc.i4.1
        newarr !!T
        ret
    }
}

.class public Middle`2<X, Y> extends class Base`1<!Y[]>
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void class Base`1<!Y[]>::.ctor()
        ret
    }
    .method public virtual instance !Y[] Visit<T>(!!T item)
    {
        ldarg.0
        ldarg.1
        call instance !0 class Base`1<!Y[]>::Visit<!!T>(!!0)
        ret
    }
}

.class public sealed Leaf extends class Middle`2<int32, string>
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void class Middle`2<int32, string>::.ctor()
        ret
    }
    .method private final newslot virtual instance !!T[] Empty<class ([mscorlib]System.IComparable) T, U>(string[] first, !!U& second)
    {
        .override method instance !!0[] class Base`1<string[]>::Fill<[2]>(!0, !!1&)
        call !!0[] [mscorlib]System.Array::Empty<!!T>()
        ret
    }
}

.class public sequential sealed Sizer extends [mscorlib]System.ValueType implements class IVisitor`1<int32>
{
    .field public int32 extra
    .method private final newslot virtual instance int32 Measure<T>(!!T item)
    {
        .override method instance !0 class IVisitor`1<int32>::Visit<[1]>(!!0)
        sizeof !!T
        ret
    }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static !!R Apply<(class IVisitor`1<!!R>) V, R>(!!V visitor)
    {
        ldarga.s visitor
        ldstr "item"
        constrained. !!V
        callvirt instance !0 class IVisitor`1<!!R>::Visit<string>(!!0)
        ret
    }
    .method public static object Run(valuetype Sizer sizer)
    {
        ldarg.0
        call !!1 Program::Apply<valuetype Sizer, int32>(!!0)
        pop
        newobj instance void Leaf::.ctor()
        dup
        dup
        call !!1 Program::Apply<class Leaf, string[]>(!!0)
        ldarga.s sizer
        callvirt instance !!0[] class Base`1<string[]>::Fill<string, valuetype Sizer>(!0, !!1&)
        pop
        dup
        ldvirtftn instance !0 class IVisitor`1<string[]>::Visit<float64>(!!0)
        newobj instance void class [mscorlib]System.Func`2<float64, string[]>::.ctor(object, native int)
        ret
    }
}
