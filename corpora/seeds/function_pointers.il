// Function pointer types in fields, arrays and generics, and jmp. Mono 6.8 crashes on such fields and arrays.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly function_pointers { .ver 1:0:0:0 }
.module function_pointers.dll

.class public sequential sealed Table`1<T> extends [mscorlib]System.ValueType
{
    .field public method !T *(!T, int32&) step
    .field public method unmanaged cdecl void *(native uint) release
    .field public static method instance explicit string *(object) describe
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .field private static initonly method int32 *(string)[] measures
    .method private static specialname rtspecialname void .cctor()
    {
        ldc.i4.1
        newarr method int32 *(string)
        dup
        ldc.i4.0
        ldftn int32 Program::Forward(string)
        stelem.i
        stsfld method int32 *(string)[] Program::measures
        ret
    }
    .method public static int32 Length(string text)
    {
        ldarg.0
        callvirt instance int32 [mscorlib]System.String::get_Length()
        ret
    }
    .method public static int32 Forward(string text)
    {
        jmp int32 Program::Length(string)
    }
    .method public static !!T Same<T>(!!T item, int32& count) { ldarg.0 ret }
    .method public static method !!T *(!!T, int32&) Choose<T>()
    {
        ldftn !!0 Program::Same<!!T>(!!0, int32&)
        ret
    }
    .method public static int32 Run()
    {
        .locals init (valuetype Table`1<string> table, int32 count)
        ldloca.s table
        call method !!0 *(!!0, int32&) Program::Choose<string>()
        stfld method !0 *(!0, int32&) valuetype Table`1<string>::step
        ldtoken method void *(method int32 *(string))
        pop
        ldstr "text"
        ldloca.s count
        ldloc.0
        ldfld method !0 *(!0, int32&) valuetype Table`1<string>::step
        calli string(string, int32&)
        ldsfld method int32 *(string)[] Program::measures
        ldc.i4.0
        ldelem.i
        calli int32(string)
        ret
    }
}
