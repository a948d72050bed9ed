// Every arithmetic, conversion, comparison and branch instruction, in short and long form.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly arithmetic { .ver 1:0:0:0 }
.module arithmetic.dll

.class public abstract sealed Arithmetic extends [mscorlib]System.Object
{
    .method public static int32 Integers(int32 left, int32 right)
    {
        ldarg.0
        ldarg.1
        add
        ldarg.1
        sub
        ldc.i4.1
        mul
        ldarg.1
        div
        ldarg.1
        div.un
        ldc.i4.2
        rem
        ldarg.1
        rem.un
        ldarg.1
        and
        ldc.i4.3
        or
        ldarg.1
        xor
        ldarg.1
        shl
        ldc.i4.4
        shr
        ldarg.1
        shr.un
        ldarg.1
        add.ovf
        ldc.i4.5
        add.ovf.un
        ldarg.1
        sub.ovf
        ldarg.1
        sub.ovf.un
        ldc.i4.6
        mul.ovf
        ldarg.1
        mul.ovf.un
        ldarg.1
        ceq
        ldc.i4.7
        cgt
        ldarg.1
        cgt.un
        ldarg.1
        clt
        ldc.i4.8
        clt.un
        neg
        not
        ret
    }
    .method public static float64 Reals(float32 small, float64 large, int64 whole)
    {
        ldarg.0
        ldc.r4 1.5
        mul
        ldarg.1
        rem
        ckfinite
        ldarg.2
        ldc.i8 0x123456789
        div
        conv.r.un
        add
        conv.r4
        ldc.r8 -0.125
        div
        conv.r8
        call float64 [mscorlib]System.Math::Sqrt(float64)
        ret
    }
    .method public static int64 Conversions(float64 real)
    {
        ldarg.0
        conv.i8
        conv.u8
        conv.i
        conv.u
        conv.i4
        conv.u4
        conv.i2
        conv.u2
        conv.i1
        conv.u1
        conv.ovf.i8
        conv.ovf.u8
        conv.ovf.i
        conv.ovf.u
        conv.ovf.i4
        conv.ovf.u4
        conv.ovf.i2
        conv.ovf.u2
        conv.ovf.i1
        conv.ovf.u1
        conv.ovf.i8.un
        conv.ovf.u8.un
        conv.ovf.i.un
        conv.ovf.u.un
        conv.ovf.i4.un
        conv.ovf.u4.un
        conv.ovf.i2.un
        conv.ovf.u2.un
        conv.ovf.i1.un
        conv.ovf.u1.un
        conv.i8
        ret
    }
    .method public static int32 ShortBranches(int32 left, int32 right)
    {
        ldarg.1
        ldc.i4.s 9
        beq.s taken
        ldarg.0
        ldc.i4.s 18
        bge.s taken
        ldarg.1
        ldc.i4.s 27
        bgt.s taken
        ldarg.0
        ldc.i4.s 36
        ble.s taken
        ldarg.1
        ldc.i4.s 45
        blt.s taken
        ldarg.0
        ldc.i4.s 54
        bne.un.s taken
        ldarg.1
        ldc.i4.s 63
        bge.un.s taken
        ldarg.0
        ldc.i4.s 72
        bgt.un.s taken
        ldarg.1
        ldc.i4.s 81
        ble.un.s taken
        ldarg.0
        ldc.i4.s 90
        blt.un.s taken
        ldarg.0
        brtrue.s taken
        ldc.i4.0
        br.s done
    taken:
        ldc.i4 100000
    done:
        ret
    }
    .method public static int32 LongBranches(float64 a, float64 b, int32 c, object d)
    {
        .locals init (int32 first, int32 second, int32 third, int32 fourth, int32 fifth)
    again:
        ldarg.0
        ldarg.1
        beq taken
        ldarg.0
        ldarg.1
        bge taken
        ldarg.0
        ldarg.1
        bgt taken
        ldarg.0
        ldarg.1
        ble taken
        ldarg.0
        ldarg.1
        blt taken
        ldarg.0
        ldarg.1
        bne.un taken
        ldarg.0
        ldarg.1
        bge.un taken
        ldarg.0
        ldarg.1
        bgt.un taken
        ldarg.0
        ldarg.1
        ble.un taken
        ldarg.0
        ldarg.1
        blt.un taken
        ldarg.3
        brtrue taken
        ldarg c
        brfalse taken
        break
        ldloc.2
        stloc.3
        ldloc.3
        stloc.s fifth
        ldloc.s fifth
        stloc first
        ldloca second
        ldarga c
        cpobj [mscorlib]System.Int32
        ldloc second
        dup
        stloc.2
        starg c
        ldarg.2
        switch (again, taken, again)
        br again
    taken:
        ldloc.0
        ret
    }
}
