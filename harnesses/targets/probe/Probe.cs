// Asks CoreCLR to load every type of an assembly and to compile every method, and runs none of its code.
//   Probe FILE               exits 0 if the runtime accepts it, or prints "refused: " with the reason and exits 3
//   Probe FILE --resident    ignores FILE, and answers each path on standard input with that status, on the same socket
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using Microsoft.Win32.SafeHandles;

static class Probe
{
    const int Refused = 3;
    const int CasesBetweenCollections = 32;
    const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic |
                                  BindingFlags.Static | BindingFlags.Instance;

    static int Main(string[] arguments)
    {
        if (arguments.Length == 1)
            return Judge(arguments[0]);
        using var socket = new FileStream(new SafeFileHandle(0, false), FileAccess.ReadWrite, 0);
        using var requests = new StreamReader(socket);
        socket.Write("0\n"u8);
        for (int count = 1; requests.ReadLine() is string path; count++)
        {
            socket.Write(new[] { (byte)('0' + Judge(path)), (byte)'\n' });
            // A context is unloaded only by a collection, and little is allocated here to bring one about.
            if (count % CasesBetweenCollections == 0)
                GC.Collect();
        }
        return 0;
    }

    static int Judge(string path)
    {
        var context = new CaseContext(Path.GetDirectoryName(path));
        try
        {
            Module module = context.LoadFile(path).ManifestModule;
            foreach (MethodInfo method in module.GetMethods(Declared))
                Prepare(method, Type.EmptyTypes);
            foreach (Type type in module.GetTypes())
                Prepare(type);
            return 0;
        }
        catch (Exception failure) when (!IsFault(failure))
        {
            if (failure is ReflectionTypeLoadException { LoaderExceptions: [Exception first, ..] })
                failure = first;
            Console.WriteLine($"refused: {failure.GetType().Name}: {failure.Message}");
            return Refused;
        }
        finally
        {
            context.Unload();
        }
    }

    // These are no diagnosis of the input, so they end the process.
    static bool IsFault(Exception failure) => failure is NullReferenceException or IndexOutOfRangeException or
        InvalidCastException or AccessViolationException or OutOfMemoryException;

    static void Prepare(Type type)
    {
        if (type.IsGenericTypeDefinition)
            type = Instantiate(type.GetGenericArguments(), type.MakeGenericType);
        if (type == null)
            return;
        foreach (ConstructorInfo constructor in type.GetConstructors(Declared))
            Prepare(constructor, type.GenericTypeArguments);
        foreach (MethodInfo method in type.GetMethods(Declared))
            Prepare(method, type.GenericTypeArguments);
    }

    static void Prepare(MethodBase method, Type[] typeArguments)
    {
        // Preparing a P/Invoke would load its library.
        const MethodImplAttributes notIL = MethodImplAttributes.CodeTypeMask | MethodImplAttributes.InternalCall;
        if (method.IsAbstract || method.Attributes.HasFlag(MethodAttributes.PinvokeImpl) ||
            (method.MethodImplementationFlags & notIL) != 0)
            return;
        var arguments = new List<Type>(typeArguments);
        if (method is MethodInfo { IsGenericMethodDefinition: true } generic)
        {
            method = Instantiate(generic.GetGenericArguments(), generic.MakeGenericMethod);
            if (method == null)
                return;
            arguments.AddRange(method.GetGenericArguments());
        }
        RuntimeHelpers.PrepareMethod(method.MethodHandle, arguments.ConvertAll(type => type.TypeHandle).ToArray());
    }

    // Null if each try breaks a constraint or makes two interfaces the same. The first takes each
    // parameter's own constraint.
    static T Instantiate<T>(Type[] parameters, Func<Type[], T> make) where T : class
    {
        foreach (Type plain in new[] { null, typeof(int), typeof(string), typeof(object) })
        {
            Type[] arguments = Array.ConvertAll(parameters, parameter => plain ?? Fitting(parameter));
            try
            {
                return make(arguments);
            }
            catch (Exception failure) when (failure is ArgumentException or TypeLoadException)
            {
            }
        }
        return null;
    }

    static Type Fitting(Type parameter)
    {
        if (parameter.GenericParameterAttributes.HasFlag(GenericParameterAttributes.NotNullableValueTypeConstraint))
            return typeof(int);
        return Array.Find(parameter.GetGenericParameterConstraints(), type => !type.ContainsGenericParameters) ??
               typeof(object);
    }
}

// The framework comes first: the runtime raises Resolving only for what the default context lacks.
sealed class CaseContext : AssemblyLoadContext
{
    public CaseContext(string folder) : base(isCollectible: true)
    {
        Resolving += (_, wanted) =>
        {
            foreach (string path in Directory.GetFiles(folder))
                if (Path.GetFileNameWithoutExtension(path).Equals(wanted.Name, StringComparison.OrdinalIgnoreCase))
                    return LoadFile(path);
            return null;
        };
    }

    public Assembly LoadFile(string path)
    {
        byte[] file = File.ReadAllBytes(path);
        try
        {
            DisarmInitializers(file);
        }
        catch (Exception)
        {
            // It is for the runtime to say what is wrong with the file.
        }
        return LoadFromStream(new MemoryStream(file));
    }

    // Preparing a method can run module and type initializers. So each well-formed .cctor becomes an ordinary method
    // named cctor, which is compiled like any other and never called.
    static void DisarmInitializers(byte[] file)
    {
        const int flagsColumn = 6, nameColumn = 8;
        const MethodAttributes special = MethodAttributes.SpecialName | MethodAttributes.RTSpecialName;
        using var image = new PEReader(new MemoryStream(file));
        MetadataReader reader = image.GetMetadataReader(MetadataReaderOptions.None);
        int table = image.PEHeaders.MetadataStartOffset + reader.GetTableMetadataOffset(TableIndex.MethodDef);
        foreach (MethodDefinitionHandle handle in reader.MethodDefinitions)
        {
            MethodDefinition method = reader.GetMethodDefinition(handle);
            if (!method.Attributes.HasFlag(MethodAttributes.RTSpecialName | MethodAttributes.Static) ||
                !reader.StringComparer.Equals(method.Name, ".cctor") ||
                reader.GetBlobBytes(method.Signature) is not [0, 0, 1])
                continue;
            int row = table + (MetadataTokens.GetRowNumber(handle) - 1) * reader.GetTableRowSize(TableIndex.MethodDef);
            BitConverter.TryWriteBytes(file.AsSpan(row + flagsColumn), (ushort)(method.Attributes & ~special));
            for (int at = row + nameColumn; ++file[at] == 0; at++)
            {
            }
        }
    }
}
