// Generic types and methods with every kind of constraint, instantiated over shared and unshared arguments.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly generics { .ver 1:0:0:0 }
.module generics.dll

.class public sequential sealed Pair`2<A, B> extends [mscorlib]System.ValueType
{
    .field public !A first
    .field public !B second
    .method public instance valuetype Pair`2<!B, !A> Swap()
    {
        .locals init (valuetype Pair`2<!B, !A> swapped)
        ldloca.s swapped
        ldarg.0
        ldfld !1 valuetype Pair`2<!A, !B>::second
        stfld !0 valuetype Pair`2<!B, !A>::first
        ldloc.0
        ret
    }
}

.class public beforefieldinit Node`1<T> extends [mscorlib]System.Object
{
    .field public !T item
    .field public class Node`1<!T> next
    .field public static !T[] spare
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public newslot virtual instance object Boxed()
    {
        ldc.i4.2
        newarr !T
        stsfld !0[] class Node`1<!T>::spare
        ldarg.0
        ldfld !0 class Node`1<!T>::item
        box !T
        ret
    }
}

.class public Sorted`1<(class [mscorlib]System.IComparable`1<!T>) T> extends class Node`1<valuetype Pair`2<!T, int32>>
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void class Node`1<valuetype Pair`2<!T, int32>>::.ctor()
        ret
    }
    .method public instance int32 Compare(!T left, !T right)
    {
        ldarga.s left
        ldarg.2
        constrained. !T
        callvirt instance int32 class [mscorlib]System.IComparable`1<!T>::CompareTo(!0)
        ret
    }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static !!T Create<class .ctor T>()
    {
        call !!0 [mscorlib]System.Activator::CreateInstance<!!T>()
        ret
    }
    .method public static valuetype [mscorlib]System.Nullable`1<!!T> Unbox<valuetype .ctor ([mscorlib]System.ValueType) T>(object item)
    {
        ldarg.0
        unbox.any valuetype [mscorlib]System.Nullable`1<!!T>
        ret
    }
    .method public static !!U Widen<(!!U) T, U>(!!T item)
    {
        ldarg.0
        box !!T
        unbox.any !!U
        ret
    }
    .method public static object Run()
    {
        .locals init (valuetype Pair`2<string, float64> pair)
        ldloca.s pair
        call instance valuetype Pair`2<!1, !0> valuetype Pair`2<string, float64>::Swap()
        pop
        newobj instance void class Sorted`1<int64>::.ctor()
        ldc.i8 1
        ldc.i8 2
        call instance int32 class Sorted`1<int64>::Compare(!0, !0)
        box [mscorlib]System.Int32
        call valuetype [mscorlib]System.Nullable`1<!!0> Program::Unbox<int32>(object)
        pop
        call !!0 Program::Create<class Sorted`1<string>>()
        call !!1 Program::Widen<class Sorted`1<string>, class Node`1<valuetype Pair`2<string, int32>>>(!!0)
        callvirt instance object class Node`1<valuetype Pair`2<string, int32>>::Boxed()
        ret
    }
}
