// Vectors of every element type, jagged arrays, and arrays with several dimensions and lower bounds.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly arrays { .ver 1:0:0:0 }
.module arrays.dll

.class public sequential sealed Cell extends [mscorlib]System.ValueType
{
    .field public object content
    .field public int32 weight
}

.class public abstract sealed Arrays extends [mscorlib]System.Object
{
    .method public static void Shift(int32 index, int8[] a_i1, uint8[] a_u1, int16[] a_i2, uint16[] a_u2, int32[] a_i4, uint32[] a_u4, int64[] a_i8, float32[] a_r4, float64[] a_r8, native int[] a_i, object[] a_ref)
    {
        ldarg.s a_i1
        ldc.i4.0
        ldarg.s a_i1
        ldarg.0
        ldelem.i1
        stelem.i1
        ldarg.s a_u1
        ldc.i4.0
        ldarg.s a_u1
        ldarg.0
        ldelem.u1
        stelem.i1
        ldarg.s a_i2
        ldc.i4.0
        ldarg.s a_i2
        ldarg.0
        ldelem.i2
        stelem.i2
        ldarg.s a_u2
        ldc.i4.0
        ldarg.s a_u2
        ldarg.0
        ldelem.u2
        stelem.i2
        ldarg.s a_i4
        ldc.i4.0
        ldarg.s a_i4
        ldarg.0
        ldelem.i4
        stelem.i4
        ldarg.s a_u4
        ldc.i4.0
        ldarg.s a_u4
        ldarg.0
        ldelem.u4
        stelem.i4
        ldarg.s a_i8
        ldc.i4.0
        ldarg.s a_i8
        ldarg.0
        ldelem.i8
        stelem.i8
        ldarg.s a_r4
        ldc.i4.0
        ldarg.s a_r4
        ldarg.0
        ldelem.r4
        stelem.r4
        ldarg.s a_r8
        ldc.i4.0
        ldarg.s a_r8
        ldarg.0
        ldelem.r8
        stelem.r8
        ldarg.s a_i
        ldc.i4.0
        ldarg.s a_i
        ldarg.0
        ldelem.i
        stelem.i
        ldarg.s a_ref
        ldc.i4.0
        ldarg.s a_ref
        ldarg.0
        ldelem.ref
        stelem.ref
        ret
    }
    .method public static !!T Last<T>(!!T[] items, !!T[0..., 0...] grid)
    {
        ldarg.0
        ldc.i4.0
        ldarg.1
        ldc.i4.0
        ldc.i4.1
        call instance !!T !!T[0..., 0...]::Get(int32, int32)
        stelem !!T
        ldarg.0
        dup
        ldlen
        conv.i4
        ldc.i4.1
        sub
        ldelem !!T
        ret
    }
    .method public static int32 Grids()
    {
        .locals init (valuetype Cell[0..., 0...] cells, float64[1...2, 0...3, 0...] cube)
        ldc.i4.2
        ldc.i4.2
        newobj instance void valuetype Cell[0..., 0...]::.ctor(int32, int32)
        stloc.0
        ldc.i4.1
        ldc.i4.2
        ldc.i4.0
        ldc.i4.4
        ldc.i4.0
        ldc.i4.1
        newobj instance void float64[1...2, 0...3, 0...]::.ctor(int32, int32, int32, int32, int32, int32)
        stloc.1
        ldloc.1
        ldc.i4.1
        ldc.i4.3
        ldc.i4.0
        ldc.r8 0.25
        call instance void float64[1...2, 0...3, 0...]::Set(int32, int32, int32, float64)
        ldloc.0
        ldc.i4.0
        ldc.i4.1
        call instance valuetype Cell& valuetype Cell[0..., 0...]::Address(int32, int32)
        ldc.i4.3
        newarr string[]
        stfld object Cell::content
        ldc.i4.1
        newarr Cell
        ldloc.0
        call !!0 Arrays::Last<valuetype Cell>(!!0[], !!0[0..., 0...])
        ldfld int32 Cell::weight
        ret
    }
    .method public static int32 Sum(valuetype Cell[] cells)
    {
        .locals init (int32 index, int32 sum)
        br.s test
    next:
        ldloc.1
        ldarg.0
        ldloc.0
        ldelema Cell
        ldfld int32 Cell::weight
        add
        stloc.1
        ldloc.0
        ldc.i4.1
        add
        stloc.0
    test:
        ldloc.0
        ldarg.0
        callvirt instance int32 class [mscorlib]System.Collections.Generic.ICollection`1<valuetype Cell>::get_Count()
        blt.s next
        ldloc.1
        ret
    }
}
