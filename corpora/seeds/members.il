// Properties, events, and types nested with each visibility, all reachable by reflection.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly members { .ver 1:0:0:0 }
.module members.dll

.class public serializable Library.Shelf extends [mscorlib]System.Object
{
    .custom instance void [mscorlib]System.Reflection.DefaultMemberAttribute::.ctor(string) = { string('Item') }
    .class nested public Book`1<T> extends [mscorlib]System.Object
    {
        .class nested assembly sequential sealed Page<T> extends [mscorlib]System.ValueType
        {
            .field assembly !T text
        }
        .field famandassem valuetype Library.Shelf/Book`1/Page<!T> first
        .method public specialname rtspecialname instance void .ctor()
        {
            ldarg.0
            call instance void [mscorlib]System.Object::.ctor()
            ret
        }
        .method public newslot specialname virtual instance !T get_Text()
        {
            ldarg.0
            ldflda valuetype Library.Shelf/Book`1/Page<!0> class Library.Shelf/Book`1<!T>::first
            ldfld !0 valuetype Library.Shelf/Book`1/Page<!T>::text
            ret
        }
        .property instance !T Text()
        {
            .get instance !T Library.Shelf/Book`1::get_Text()
        }
    }
    .class nested private Index extends Library.Shelf {}
    .class interface nested family abstract IWatch
    {
        .method public newslot abstract specialname virtual instance void add_Seen(class [mscorlib]System.Action`1<int32> listener) {}
        .method public newslot abstract specialname virtual instance void remove_Seen(class [mscorlib]System.Action`1<int32> listener) {}
        .event class [mscorlib]System.Action`1<int32> Seen
        {
            .addon instance void Library.Shelf/IWatch::add_Seen(class [mscorlib]System.Action`1<int32>)
            .removeon instance void Library.Shelf/IWatch::remove_Seen(class [mscorlib]System.Action`1<int32>)
        }
    }
    .class nested famandassem Left extends [mscorlib]System.Object {}
    .class nested famorassem Right extends Library.Shelf/Left {}
    .field private notserialized class [mscorlib]System.EventHandler changed
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public hidebysig specialname instance string get_Item(int32 index)
    {
        newobj instance void class Library.Shelf/Book`1<string>::.ctor()
        callvirt instance !0 class Library.Shelf/Book`1<string>::get_Text()
        ret
    }
    .method public hidebysig specialname instance void set_Item(int32 index, string text)
    {
        ldarg.0
        call instance void Library.Shelf::raise_Changed()
        ret
    }
    .method public hidebysig specialname instance void add_Changed(class [mscorlib]System.EventHandler listener) synchronized
    {
        ldarg.0
        ldarg.1
        stfld class [mscorlib]System.EventHandler Library.Shelf::changed
        ret
    }
    .method public hidebysig specialname instance void remove_Changed(class [mscorlib]System.EventHandler listener) { ret }
    .method family hidebysig specialname instance void raise_Changed()
    {
        ldarg.0
        ldfld class [mscorlib]System.EventHandler Library.Shelf::changed
        ldarg.0
        ldnull
        callvirt instance void [mscorlib]System.EventHandler::Invoke(object, class [mscorlib]System.EventArgs)
        ret
    }
    .method assembly instance void Clear() { ret }
    .method public static specialname valuetype [mscorlib]System.Environment/SpecialFolder get_Home() { ldc.i4.5 ret }
    .method public static object Reflect()
    {
        ldtoken Library.Shelf
        call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(valuetype [mscorlib]System.RuntimeTypeHandle)
        call instance class [mscorlib]System.Reflection.MemberInfo[] [mscorlib]System.Type::GetMembers()
        ret
    }
    .event [mscorlib]System.EventHandler Changed
    {
        .addon instance void Library.Shelf::add_Changed(class [mscorlib]System.EventHandler)
        .removeon instance void Library.Shelf::remove_Changed(class [mscorlib]System.EventHandler)
        .fire instance void Library.Shelf::raise_Changed()
    }
    .property instance string Item(int32)
    {
        .get instance string Library.Shelf::get_Item(int32)
        .set instance void Library.Shelf::set_Item(int32, string)
        .other instance void Library.Shelf::Clear()
    }
    .property specialname valuetype [mscorlib]System.Environment/SpecialFolder Home()
    {
        .get valuetype [mscorlib]System.Environment/SpecialFolder Library.Shelf::get_Home()
    }
}
