// Interface dispatch: inheritance, implicit and explicit implementations, re-implementation, and calls on a struct.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly interfaces { .ver 1:0:0:0 }
.module interfaces.dll

.class interface public abstract IRead
{
    .method public newslot abstract virtual instance int32 Read() {}
}

.class interface public abstract IStream implements IRead, [mscorlib]System.IDisposable
{
    .method public newslot abstract virtual instance void Seek(int64 position) {}
}

.class public File extends [mscorlib]System.Object implements IStream, IRead, [mscorlib]System.IDisposable
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public newslot virtual instance int32 Read() { ldc.i4.1 ret }
    .method public final newslot virtual instance void Seek(int64 position) { ret }
    .method private final newslot virtual instance void Close()
    {
        .override [mscorlib]System.IDisposable::Dispose
        ret
    }
}

.class public Pipe extends File implements IRead
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void File::.ctor()
        ret
    }
    .method public newslot virtual instance int32 Read() { ldc.i4.2 ret }
}

.class public sequential sealed Counter extends [mscorlib]System.ValueType implements IRead, class [mscorlib]System.IEquatable`1<valuetype Counter>
{
    .field public int32 count
    .method public final newslot virtual instance int32 Read()
    {
        ldarg.0
        ldfld int32 Counter::count
        ret
    }
    .method private final newslot virtual instance bool Same(valuetype Counter other)
    {
        .override method instance bool class [mscorlib]System.IEquatable`1<valuetype Counter>::Equals(!0)
        ldarg.0
        ldfld int32 Counter::count
        ldarg.1
        ldfld int32 Counter::count
        ceq
        ret
    }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static int32 Constrained<(IRead) T>(!!T reader)
    {
        ldarga.s reader
        constrained. !!T
        callvirt instance int32 IRead::Read()
        ret
    }
    .method public static void Use(class IStream input)
    {
        ldarg.0
        ldc.i8 4
        callvirt instance void IStream::Seek(int64)
        ldarg.0
        callvirt instance void [mscorlib]System.IDisposable::Dispose()
        ret
    }
    .method public static int32 Main()
    {
        .entrypoint
        .locals init (valuetype Counter counter)
        newobj instance void Pipe::.ctor()
        dup
        call void Program::Use(class IStream)
        callvirt instance int32 IRead::Read()
        call void [mscorlib]System.Console::WriteLine(int32)
        newobj instance void File::.ctor()
        call int32 Program::Constrained<class File>(!!0)
        call void [mscorlib]System.Console::WriteLine(int32)
        ldloc.0
        call int32 Program::Constrained<valuetype Counter>(!!0)
        call void [mscorlib]System.Console::WriteLine(int32)
        ldloc.0
        box Counter
        ldloc.0
        callvirt instance bool class [mscorlib]System.IEquatable`1<valuetype Counter>::Equals(!0)
        call void [mscorlib]System.Console::WriteLine(bool)
        ldc.i4.0
        ret
    }
}
