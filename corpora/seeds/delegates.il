// Delegates bound in each way, indirect calls and tail calls.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly delegates { .ver 1:0:0:0 }
.module delegates.dll

.class public sealed Map`2<-T, +R> extends [mscorlib]System.MulticastDelegate
{
    .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime {}
    .method public newslot virtual instance !R Invoke(!T item) runtime {}
    .method public newslot virtual instance class [mscorlib]System.IAsyncResult BeginInvoke(!T item, class [mscorlib]System.AsyncCallback done, object state) runtime {}
    .method public newslot virtual instance !R EndInvoke(class [mscorlib]System.IAsyncResult result) runtime {}
}

.class public sealed Update extends [mscorlib]System.MulticastDelegate
{
    .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime {}
    .method public newslot virtual instance void Invoke(valuetype Total& total) runtime {}
}

.class public sequential sealed Total extends [mscorlib]System.ValueType
{
    .field public int64 sum
    .field public native int measure
    .method public instance int32 Add(string text)
    {
        ldarg.1
        ldarg.0
        ldfld native int Total::measure
        tail.
        calli int32(string)
        ret
    }
}

.class public Program extends [mscorlib]System.Object
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public static int32 Length(string text)
    {
        ldarg.0
        tail.
        callvirt instance int32 [mscorlib]System.String::get_Length()
        ret
    }
    .method public static int32 Forward(string text)
    {
        ldarg.0
        call int32 Program::Length(string)
        ret
    }
    .method public static void Reset<T>(!!T& item)
    {
        ldarg.0
        initobj !!T
        ret
    }
    .method public static void Closed(object first, valuetype Total& total)
    {
        ldarg.1
        ldftn int32 Program::Forward(string)
        stfld native int Total::measure
        ret
    }
    .method public newslot virtual instance int32 Count(string text)
    {
        ldarg.1
        ldnull
        ldftn int32 Program::Length(string)
        newobj instance void class Map`2<string, int32>::.ctor(object, native int)
        pop
        tail.
        call int32 Program::Forward(string)
        ret
    }
    .method public instance int32 Run(valuetype Total total)
    {
        ldnull
        ldftn void Program::Reset<valuetype Total>(!!0&)
        newobj instance void Update::.ctor(object, native int)
        ldarg.0
        ldftn void Program::Closed(object, valuetype Total&)
        newobj instance void Update::.ctor(object, native int)
        call class [mscorlib]System.Delegate [mscorlib]System.Delegate::Combine(class [mscorlib]System.Delegate, class [mscorlib]System.Delegate)
        castclass Update
        ldarga.s total
        callvirt instance void Update::Invoke(valuetype Total&)
        ldarg.1
        box Total
        ldftn instance int32 Total::Add(string)
        newobj instance void class Map`2<string, int32>::.ctor(object, native int)
        ldstr "boxed"
        callvirt instance !1 class Map`2<string, int32>::Invoke(!0)
        ldarg.0
        ldstr "virtual"
        ldarg.0
        ldvirtftn instance int32 Program::Count(string)
        calli instance int32(string)
        add
        ret
    }
}
