// What IL can say and C# cannot: overloads by modifier and return type, varargs, typed references, globals, odd names.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly signatures { .ver 1:0:0:0 }
.module signatures.dll

.field public static int32 modreq([mscorlib]System.Runtime.CompilerServices.IsVolatile) counter

.method public static int32 Global(typedref reference)
{
    ldarg.0
    refanytype
    pop
    ldarg.0
    refanyval [mscorlib]System.Int32
    ldind.i4
    ret
}

.class public abstract 'Odd name'.'<Overloads>' extends [mscorlib]System.Object
{
    .field public int32 same
    .field public int64 same
    .field public static void** modopt([mscorlib]System.Runtime.CompilerServices.IsConst) raw
    .method public newslot abstract virtual instance vararg void Print(string format) {}
    .method public newslot virtual instance int32 Pick(int32 number) { ldc.i4.1 ret }
    .method public newslot virtual instance int64 Pick(int32 number) { ldc.i8 2 ret }
    .method public newslot virtual instance int32 Pick(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsLong) number) { ldc.i4.3 ret }
    .method public newslot virtual instance !!T& modreq([mscorlib]System.Runtime.InteropServices.InAttribute) Pick<T>(!!T modopt(Tag)[] items)
    {
        ldarg.1
        ldc.i4.0
        readonly.
        ldelema !!T
        ret
    }
    .method public static void Shape(int32[0...3, 1...] grid, class [mscorlib]System.Action`1<uint8*[]> sink) { ret }
    .method privatescope static void 'größe'() { ret }
}

.class interface public abstract Tag {}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static int32 Run(class 'Odd name'.'<Overloads>' target, string[] texts)
    {
        .locals init (int32 modopt(Tag) number, string& pinned first)
        ldarg.0
        ldarg.1
        callvirt instance !!0& modreq([mscorlib]System.Runtime.InteropServices.InAttribute) 'Odd name'.'<Overloads>'::Pick<string>(!!0 modopt(Tag)[])
        pop
        ldarg.1
        ldc.i4.0
        ldelema [mscorlib]System.String
        stloc.1
        ldarg.0
        ldarg.0
        ldc.i4.0
        callvirt instance int64 'Odd name'.'<Overloads>'::Pick(int32)
        stfld int64 'Odd name'.'<Overloads>'::same
        ldarg.0
        volatile.
        ldsfld int32 modreq([mscorlib]System.Runtime.CompilerServices.IsVolatile) counter
        callvirt instance int32 'Odd name'.'<Overloads>'::Pick(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsLong))
        stloc.0
        ldloca.s number
        mkrefany [mscorlib]System.Int32
        call int32 Global(typedref)
        ret
    }
    .method public static void Variable(class 'Odd name'.'<Overloads>' target)
    {
        // CoreCLR compiles vararg calls only on Windows. Elsewhere it accepts this one because it is never reached.
        ldc.i4.0
        brfalse.s done
        ldarg.0
        ldstr "{0} {1}"
        ldc.i4.1
        ldc.r8 2.5
        callvirt instance vararg void 'Odd name'.'<Overloads>'::Print(string, ..., int32, float64)
    done:
        ret
    }
}
