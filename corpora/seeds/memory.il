// Indirect loads and stores, block operations, stack allocation, pinning and the prefixes that go with them.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly memory { .ver 1:0:0:0 }
.module memory.dll

.class public sequential sealed Block extends [mscorlib]System.ValueType
{
    .field public int64 head
    .field public int32* tail
}

.class public Memory extends [mscorlib]System.Object
{
    .field private int32 gate
    .field private static valuetype Block spare
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public static void Indirect(void* source, void* target, object& reference)
    {
        ldarg.1
        ldarg.0
        ldind.i1
        stind.i1
        ldarg.1
        ldarg.0
        ldind.u1
        stind.i1
        ldarg.1
        ldarg.0
        ldind.i2
        stind.i2
        ldarg.1
        ldarg.0
        ldind.u2
        stind.i2
        ldarg.1
        ldarg.0
        ldind.i4
        stind.i4
        ldarg.1
        ldarg.0
        ldind.u4
        stind.i4
        ldarg.1
        ldarg.0
        ldind.i8
        stind.i8
        ldarg.1
        ldarg.0
        ldind.r4
        stind.r4
        ldarg.1
        ldarg.0
        ldind.r8
        stind.r8
        ldarg.1
        ldarg.0
        ldind.i
        stind.i
        ldarg.2
        dup
        ldind.ref
        stind.ref
        ldarg.1
        ldarg.0
        unaligned. 1
        volatile.
        ldind.i8
        unaligned. 2
        stind.i8
        ret
    }
    .method public static int64 Stack(uint32 size)
    {
        .locals init (uint8* scratch, valuetype Block block)
        ldarg.0
        ldc.i4.s 16
        add
        conv.u
        localloc
        stloc.0
        ldloc.0
        ldc.i4.s 0x55
        ldarg.0
        initblk
        ldloca.s block
        ldloc.0
        sizeof Block
        unaligned. 4
        cpblk
        ldsflda valuetype Block Memory::spare
        ldloca.s block
        cpobj Block
        ldloc.0
        ldsflda valuetype Block Memory::spare
        volatile.
        ldobj Block
        stobj Block
        ldloc.0
        ldfld int64 Block::head
        ret
    }
    .method public static char Pin(string text, object boxed)
    {
        .locals init (string pinned held, valuetype Block& pinned inside)
        ldarg.1
        unbox Block
        stloc.1
        ldloc.1
        initobj Block
        ldarg.0
        stloc.0
        ldloc.0
        conv.i
        call int32 [mscorlib]System.Runtime.CompilerServices.RuntimeHelpers::get_OffsetToStringData()
        add
        ldind.u2
        ret
    }
    .method public instance int32 Enter() aggressiveinlining
    {
        ldarg.0
        ldflda int32 Memory::gate
        ldc.i4.1
        ldc.i4.0
        call int32 [mscorlib]System.Threading.Interlocked::CompareExchange(int32&, int32, int32)
        ldarg.0
        ldc.i4.0
        volatile.
        stfld int32 Memory::gate
        ret
    }
    .method public static int32 Local() nooptimization
    {
        newobj instance void Memory::.ctor()
        call instance int32 Memory::Enter()
        ret
    }
}
