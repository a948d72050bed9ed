// Class dispatch: abstract, overriding, new-slot and sealed methods, a MethodImpl, and calls that can be devirtualized.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly classes { .ver 1:0:0:0 }
.module classes.dll

.class public abstract Shapes.Shape extends [mscorlib]System.Object
{
    .field family int32 size
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void [mscorlib]System.Object::.ctor()
        ret
    }
    .method public newslot abstract virtual instance int32 Area() {}
    .method public newslot virtual instance string Name() { ldstr "shape" ret }
    .method famorassem newslot strict virtual instance int32 Scale(int32 factor)
    {
        ldarg.0
        callvirt instance int32 Shapes.Shape::Area()
        ldarg.1
        mul
        ret
    }
    .method public virtual instance string ToString()
    {
        ldarg.0
        callvirt instance string Shapes.Shape::Name()
        ret
    }
}

.class public Shapes.Square extends Shapes.Shape
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void Shapes.Shape::.ctor()
        ret
    }
    .method public virtual instance int32 Area()
    {
        ldarg.0
        ldfld int32 Shapes.Shape::size
        dup
        mul
        ret
    }
    .method public newslot virtual instance string Name() { ldstr "square" ret }
}

.class public sealed Shapes.Tile extends Shapes.Square
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0
        call instance void Shapes.Square::.ctor()
        ret
    }
    .method public final virtual instance int32 Area()
    {
        ldarg.0
        call instance int32 Shapes.Square::Area()
        ldc.i4.1
        add
        ret
    }
    .method public virtual instance string Name() { ldstr "tile" ret }
    .method private final newslot virtual instance string Label()
    {
        .override Shapes.Shape::Name
        ldstr "label"
        ret
    }
    .method family virtual instance void Finalize()
    {
        .override [mscorlib]System.Object::Finalize
        ret
    }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
    .method public static void Show(class Shapes.Shape shape) noinlining
    {
        ldarg.0
        callvirt instance string [mscorlib]System.Object::ToString()
        call void [mscorlib]System.Console::WriteLine(string)
        ldarg.0
        ldc.i4.3
        callvirt instance int32 Shapes.Shape::Scale(int32)
        call void [mscorlib]System.Console::WriteLine(int32)
        ldarg.0
        isinst Shapes.Square
        brfalse.s done
        ldarg.0
        castclass Shapes.Square
        callvirt instance string Shapes.Square::Name()
        call void [mscorlib]System.Console::WriteLine(string)
    done:
        ret
    }
    .method public static int32 Main()
    {
        .entrypoint
        newobj instance void Shapes.Square::.ctor()
        call void Program::Show(class Shapes.Shape)
        newobj instance void Shapes.Tile::.ctor()
        dup
        call void Program::Show(class Shapes.Shape)
        callvirt instance int32 Shapes.Shape::Area()
        call void [mscorlib]System.Console::WriteLine(int32)
        ldc.i4.0
        ret
    }
}
