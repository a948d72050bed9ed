// Patterns that compilers recognize: type tests, tokens, box elimination, reflection by name, and trimming attributes.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly reflection { .ver 1:0:0:0 }
.module reflection.dll

.class private sealed System.Diagnostics.CodeAnalysis.DynamicDependencyAttribute extends [mscorlib]System.Attribute
{
    .method public specialname rtspecialname instance void .ctor(string member, class [mscorlib]System.Type owner)
    {
        ldarg.0
        call instance void [mscorlib]System.Attribute::.ctor()
        ret
    }
}

.class private sealed System.Diagnostics.CodeAnalysis.DynamicallyAccessedMemberTypes extends [mscorlib]System.Enum
{
    .field public specialname rtspecialname int32 value__
}

.class private sealed System.Diagnostics.CodeAnalysis.DynamicallyAccessedMembersAttribute extends [mscorlib]System.Attribute
{
    .method public specialname rtspecialname instance void .ctor(valuetype System.Diagnostics.CodeAnalysis.DynamicallyAccessedMemberTypes kinds)
    {
        ldarg.0
        call instance void [mscorlib]System.Attribute::.ctor()
        ret
    }
}

.class public Plugin`1<T> extends [mscorlib]System.Object
{
    .custom instance void System.Diagnostics.CodeAnalysis.DynamicallyAccessedMembersAttribute::.ctor(valuetype System.Diagnostics.CodeAnalysis.DynamicallyAccessedMemberTypes) = { int32(-1) }
    .field public !T setting
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public instance void Start<U>(!!U argument, int32[] rest) { ret }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static int32 Classify<T>(!!T item) aggressiveinlining
    {
        ldtoken !!T
        call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(valuetype [mscorlib]System.RuntimeTypeHandle)
        ldtoken [mscorlib]System.Int32
        call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(valuetype [mscorlib]System.RuntimeTypeHandle)
        call bool [mscorlib]System.Type::op_Equality(class [mscorlib]System.Type, class [mscorlib]System.Type)
        brfalse.s other
        ldarg.0
        box !!T
        unbox.any [mscorlib]System.Int32
        ret
    other:
        ldarg.0
        box !!T
        isinst [mscorlib]System.IComparable
        brtrue.s comparable
        ldarga.s item
        constrained. !!T
        callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType()
        call instance bool [mscorlib]System.Type::get_IsValueType()
        ret
    comparable:
        call int32 [mscorlib]System.IntPtr::get_Size()
        ret
    }
    .method public static object Find(class [mscorlib]System.Type owner)
    {
        .param [1]
        .custom instance void System.Diagnostics.CodeAnalysis.DynamicallyAccessedMembersAttribute::.ctor(valuetype System.Diagnostics.CodeAnalysis.DynamicallyAccessedMemberTypes) = { int32(11) }
        ldarg.0
        ldstr "Start"
        call instance class [mscorlib]System.Reflection.MethodInfo [mscorlib]System.Type::GetMethod(string)
        pop
        ldarg.0
        call object [mscorlib]System.Activator::CreateInstance(class [mscorlib]System.Type)
        ret
    }
    .method public static int32 Run()
    {
        .custom instance void System.Diagnostics.CodeAnalysis.DynamicDependencyAttribute::.ctor(string, class [mscorlib]System.Type) = { string('Start``1(``0,System.Int32[])') type(Plugin`1) }
        ldtoken method instance void class Plugin`1<int32>::Start<string>(!!0, int32[])
        pop
        ldtoken field !0 class Plugin`1<string>::setting
        pop
        ldtoken Plugin`1
        pop
        ldstr "Plugin`1[System.Int64]"
        call class [mscorlib]System.Type [mscorlib]System.Type::GetType(string)
        call object Program::Find(class [mscorlib]System.Type)
        call int32 Program::Classify<object>(!!0)
        call int32 Program::Classify<int32>(!!0)
        ret
    }
}
