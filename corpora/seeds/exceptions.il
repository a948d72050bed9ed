// Catch, filter, finally and fault clauses: nested, side by side, around a loop and in generic code.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly exceptions { .ver 1:0:0:0 }
.module exceptions.dll

.class public Failure`1<T> extends [mscorlib]System.Exception
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Exception::.ctor()
        ret
    }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .field static int32 steps
    .method static void Step()
    {
        ldsfld int32 Program::steps
        ldc.i4.1
        add.ovf
        stsfld int32 Program::steps
        ret
    }
    .method public static void Catch<T>()
    {
        .try
        {
            newobj instance void class Failure`1<!!T>::.ctor()
            throw
        }
        catch class Failure`1<!!T>
        {
            pop
            call void Program::Step()
            leave.s done
        }
        catch [mscorlib]System.Object
        {
            pop
            rethrow
        }
    done:
        ret
    }
    .method public static int32 Divide(int32 divisor)
    {
        .locals init (int32 result)
        .try
        {
            .try
            {
                ldc.i4.s 12
                ldarg.0
                div
                stloc.0
                leave.s done
            }
            fault
            {
                call void Program::Step()
                endfault
            }
        }
        filter
        {
            isinst [mscorlib]System.DivideByZeroException
            ldnull
            cgt.un
            endfilter
        }
        {
            pop
            ldc.i4.m1
            stloc.0
            leave done
        }
    done:
        ldloc.0
        ret
    }
    .method public static void Loop(int32 count) synchronized
    {
    again:
        nop
        .try
        {
            ldarg.0
            call int32 Program::Divide(int32)
            ldc.i4.0
            bge.s more
            leave.s done
        more:
            ldarg.0
            ldc.i4.1
            sub
            starg.s count
            leave.s again
        }
        finally
        {
            .try
            {
                call void Program::Catch<string>()
                leave.s cleaned
            }
            finally
            {
                call void Program::Catch<int32>()
                endfinally
            }
        cleaned:
            endfinally
        }
    done:
        ret
    }
    .method public static int32 Main()
    {
        .entrypoint
        ldc.i4.2
        call void Program::Loop(int32)
        ldsfld int32 Program::steps
        call void [mscorlib]System.Console::WriteLine(int32)
        ldc.i4.0
        ret
    }
}
