// What digests.c prints, from System.Reflection.Metadata.
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using static System.Reflection.Metadata.Ecma335.MetadataTokens;

sealed class Digests(string path, PEReader pe)
{
    MetadataReader reader;
    ulong digest, answers;

    static void Main()
    {
        while (Console.ReadLine() is string path)
        {
            using var pe = new PEReader(File.OpenRead(path));
            new Digests(path, pe).Print();
        }
    }

    void Print()
    {
        try
        {
            reader = pe.GetMetadataReader(MetadataReaderOptions.None);
        }
        catch (Exception error) when (error is BadImageFormatException or InvalidOperationException)
        {
            Finish("no-assembly");
            return;
        }
        CorHeader header = pe.PEHeaders.CorHeader;
        Finish(header.Flags.HasFlag(CorFlags.ILOnly) ? "il-only" : header.ManagedNativeHeaderDirectory.Size != 0 ? "ready-to-run" : "mixed");
        Cells();
        Types();
        Members();
        Attributes();
        Names();
        Signatures();
        Contents(header);
    }

    public static ulong Mix(ulong state, ulong value)
    {
        state = (state ^ value) * 0x9E3779B97F4A7C15 + 1;
        return state ^ state >> 32;
    }

    void AddWide(ulong value)
    {
        digest = Mix(digest, value);
        answers++;
    }

    void Add(params ReadOnlySpan<int> values)
    {
        foreach (int value in values)
            AddWide((uint)value);
    }

    void Add(BlobReader bytes)
    {
        Add(bytes.Length);
        while (bytes.RemainingBytes != 0)
            digest = Mix(digest, bytes.ReadByte());
    }

    void AddBytes(byte[] bytes)
    {
        Add(bytes.Length);
        foreach (byte value in bytes)
            digest = Mix(digest, value);
    }

    void Add(params ReadOnlySpan<Handle> handles)
    {
        foreach (Handle handle in handles)
        {
            if (handle.Kind == HandleKind.String)
                Add(reader.GetBlobReader((StringHandle)handle));
            else if (handle.Kind == HandleKind.Blob)
                Add(reader.GetBlobReader((BlobHandle)handle));
            else if (handle.Kind == HandleKind.Guid)
                AddBytes(handle.IsNil ? [] : reader.GetGuid((GuidHandle)handle).ToByteArray());
            else
                Add(handle.IsNil ? 0 : GetToken(handle));
        }
    }

    void Add(Version version) => Add(version.Major, version.Minor, version.Build, version.Revision);

    void AddAll<T>(IEnumerable<T> items, Func<T, Handle> convert)
    {
        int count = 0;
        foreach (T item in items)
        {
            Add(convert(item));
            count++;
        }
        Add(count);
    }

    void Finish(string kind)
    {
        Console.WriteLine($"{path}\t{kind}\t{answers}\t{digest:X16}");
        digest = answers = 0;
    }

    IEnumerable<int> Numbers(TableIndex table) => Enumerable.Range(1, reader.GetTableRowCount(table));

    IEnumerable<T> Rows<H, T>(TableIndex table, Func<int, H> handle, Func<H, T> row) => Numbers(table).Select(handle).Select(row);

    IEnumerable<TypeReference> TypeRefs => reader.TypeReferences.Select(reader.GetTypeReference);
    IEnumerable<TypeDefinition> TypeDefs => reader.TypeDefinitions.Select(reader.GetTypeDefinition);
    IEnumerable<FieldDefinition> Fields => Rows(TableIndex.Field, FieldDefinitionHandle, reader.GetFieldDefinition);
    IEnumerable<MethodDefinition> Methods => Rows(TableIndex.MethodDef, MethodDefinitionHandle, reader.GetMethodDefinition);
    IEnumerable<Parameter> Parameters => Rows(TableIndex.Param, ParameterHandle, reader.GetParameter);
    IEnumerable<MemberReference> MemberRefs => reader.MemberReferences.Select(reader.GetMemberReference);
    IEnumerable<CustomAttribute> CustomAttributes => reader.CustomAttributes.Select(reader.GetCustomAttribute);
    IEnumerable<StandaloneSignature> StandAlones => Rows(TableIndex.StandAloneSig, StandaloneSignatureHandle, reader.GetStandaloneSignature);
    IEnumerable<EventDefinition> Events => Rows(TableIndex.Event, EventDefinitionHandle, reader.GetEventDefinition);
    IEnumerable<PropertyDefinition> Properties => Rows(TableIndex.Property, PropertyDefinitionHandle, reader.GetPropertyDefinition);
    IEnumerable<TypeSpecification> TypeSpecs => Rows(TableIndex.TypeSpec, TypeSpecificationHandle, reader.GetTypeSpecification);
    IEnumerable<ManifestResource> Resources => reader.ManifestResources.Select(reader.GetManifestResource);
    IEnumerable<GenericParameter> GenericParams => Rows(TableIndex.GenericParam, GenericParameterHandle, reader.GetGenericParameter);
    IEnumerable<MethodSpecification> MethodSpecs => Rows(TableIndex.MethodSpec, MethodSpecificationHandle, reader.GetMethodSpecification);

    void Cells()
    {
        for (TableIndex table = 0; table <= TableIndex.CustomDebugInformation; table++)
            Add(reader.GetTableRowCount(table));
        Finish("counts");

        ModuleDefinition module = reader.GetModuleDefinition();
        Add(module.Generation);
        Add(module.Name, module.Mvid, module.GenerationId, module.BaseGenerationId);
        foreach (var row in TypeRefs) Add(row.ResolutionScope, row.Name, row.Namespace);
        foreach (var row in TypeDefs) { Add((int)row.Attributes); Add(row.Name, row.Namespace, row.BaseType); }
        foreach (var row in Fields) { Add((int)row.Attributes); Add(row.Name, row.Signature); }
        foreach (var row in Methods) { Add(row.RelativeVirtualAddress, (int)row.ImplAttributes, (int)row.Attributes); Add(row.Name, row.Signature); }
        foreach (var row in Parameters) { Add((int)row.Attributes, row.SequenceNumber); Add(row.Name); }
        foreach (var row in MemberRefs) Add(row.Parent, row.Name, row.Signature);
        foreach (var row in Rows(TableIndex.Constant, ConstantHandle, reader.GetConstant)) { Add((int)row.TypeCode); Add(row.Parent, row.Value); }
        foreach (var row in CustomAttributes) Add(row.Parent, row.Constructor, row.Value);
        foreach (var row in reader.DeclarativeSecurityAttributes.Select(reader.GetDeclarativeSecurityAttribute)) { Add((int)row.Action); Add(row.Parent, row.PermissionSet); }
        foreach (var row in StandAlones) Add(row.Signature);
        foreach (var row in Events) { Add((int)row.Attributes); Add(row.Name, row.Type); }
        foreach (var row in Properties) { Add((int)row.Attributes); Add(row.Name, row.Signature); }
        foreach (var row in Rows(TableIndex.MethodImpl, MethodImplementationHandle, reader.GetMethodImplementation)) Add(row.Type, row.MethodBody, row.MethodDeclaration);
        foreach (var row in Rows(TableIndex.ModuleRef, ModuleReferenceHandle, reader.GetModuleReference)) Add(row.Name);
        foreach (var row in TypeSpecs) Add(row.Signature);
        if (reader.IsAssembly)
        {
            AssemblyDefinition row = reader.GetAssemblyDefinition();
            Add((int)row.HashAlgorithm);
            Add(row.Version);
            Add((int)row.Flags);
            Add(row.PublicKey, row.Name, row.Culture);
        }
        foreach (var row in reader.AssemblyReferences.Select(reader.GetAssemblyReference)) { Add(row.Version); Add((int)row.Flags); Add(row.PublicKeyOrToken, row.Name, row.Culture, row.HashValue); }
        foreach (var row in reader.AssemblyFiles.Select(reader.GetAssemblyFile)) { Add(row.ContainsMetadata ? 0 : 1); Add(row.Name, row.HashValue); }
        foreach (var row in reader.ExportedTypes.Select(reader.GetExportedType)) { Add((int)row.Attributes, row.GetTypeDefinitionId()); Add(row.Name, row.Namespace, row.Implementation); }
        foreach (var row in Resources) { Add((int)row.Offset, (int)row.Attributes); Add(row.Name, row.Implementation); }
        foreach (var row in GenericParams) { Add(row.Index, (int)row.Attributes); Add(row.Parent, row.Name); }
        foreach (var row in MethodSpecs) Add(row.Method, row.Signature);
        foreach (var row in Rows(TableIndex.GenericParamConstraint, GenericParameterConstraintHandle, reader.GetGenericParameterConstraint)) Add(row.Parameter, row.Type);
        Finish("cells");
    }

    void Types()
    {
        foreach (TypeDefinition type in TypeDefs)
        {
            AddAll(type.GetFields(), row => row);
            AddAll(type.GetMethods(), row => row);
            AddAll(type.GetEvents(), row => row);
            AddAll(type.GetProperties(), row => row);
            AddAll(type.GetGenericParameters(), row => row);
            AddAll(type.GetMethodImplementations(), row => row);
            AddAll(type.GetDeclarativeSecurityAttributes(), row => row);
            AddAll(type.GetInterfaceImplementations(), row => reader.GetInterfaceImplementation(row).Interface);
            AddAll(type.GetNestedTypes(), row => row);
            Add(type.GetDeclaringType());
            Add(type.GetLayout().PackingSize, type.GetLayout().Size);
        }
        foreach (GenericParameter parameter in GenericParams)
            AddAll(parameter.GetConstraints(), row => row);
        Finish("types");
    }

    void Members()
    {
        foreach (FieldDefinition field in Fields)
        {
            Add(field.GetDeclaringType(), field.GetDefaultValue());
            Add(field.GetOffset(), field.GetRelativeVirtualAddress());
            Add(field.GetMarshallingDescriptor());
        }
        foreach (MethodDefinition method in Methods)
        {
            Add(method.GetDeclaringType());
            AddAll(method.GetParameters(), row => row);
            AddAll(method.GetGenericParameters(), row => row);
            AddAll(method.GetDeclarativeSecurityAttributes(), row => row);
            MethodImport import = method.GetImport();
            Add((int)import.Attributes);
            Add(import.Name, import.Module);
        }
        foreach (Parameter parameter in Parameters)
            Add(parameter.GetDefaultValue(), parameter.GetMarshallingDescriptor());
        // GetDeclaringType of a property goes wrong under a PropertyPtr table, so the lists give the owners.
        var owners = reader.TypeDefinitions
            .SelectMany(type => reader.GetTypeDefinition(type).GetProperties(), (type, row) => (row, type)).ToDictionary();
        foreach (PropertyDefinitionHandle row in Numbers(TableIndex.Property).Select(PropertyDefinitionHandle))
        {
            PropertyDefinition property = reader.GetPropertyDefinition(row);
            PropertyAccessors accessors = property.GetAccessors();
            Add([owners[row], property.GetDefaultValue(), accessors.Getter, accessors.Setter, .. accessors.Others]);
        }
        foreach (EventDefinition member in Events)
        {
            EventAccessors accessors = member.GetAccessors();
            Add([member.GetDeclaringType(), accessors.Adder, accessors.Remover, accessors.Raiser, .. accessors.Others]);
        }
        Finish("members");
    }

    void Attributes()
    {
        TableIndex[] parents =
        [
            TableIndex.Module, TableIndex.TypeRef, TableIndex.TypeDef, TableIndex.Field, TableIndex.MethodDef,
            TableIndex.Param, TableIndex.InterfaceImpl, TableIndex.MemberRef, TableIndex.DeclSecurity,
            TableIndex.StandAloneSig, TableIndex.Event, TableIndex.Property, TableIndex.ModuleRef, TableIndex.TypeSpec,
            TableIndex.Assembly, TableIndex.AssemblyRef, TableIndex.File, TableIndex.ExportedType,
            TableIndex.ManifestResource, TableIndex.GenericParam, TableIndex.MethodSpec, TableIndex.GenericParamConstraint,
        ];
        foreach (TableIndex table in parents)
            foreach (int number in Numbers(table))
                AddAll(reader.GetCustomAttributes(EntityHandle(table, number)), row => row);
        foreach (EntityHandle constructor in CustomAttributes.Select(attribute => attribute.Constructor))
        {
            Add(constructor.Kind == HandleKind.MemberReference
                    ? reader.GetMemberReference((MemberReferenceHandle)constructor).Parent
                    : (EntityHandle)reader.GetMethodDefinition((MethodDefinitionHandle)constructor).GetDeclaringType());
        }
        Finish("attributes");
    }

    void AddFirstOfEachName(IEnumerable<(EntityHandle Row, StringHandle Name)> members)
    {
        var first = new Dictionary<string, int>();
        var named = members.Select(member => (Token: GetToken(member.Row), Name: reader.GetString(member.Name))).ToList();
        foreach (var member in named.OrderBy(member => member.Token))
            first.TryAdd(member.Name, member.Token);
        foreach (var member in named)
            Add(first[member.Name]);
    }

    // The library looks nothing up by name, so dictionaries of its names give the answers.
    void Names()
    {
        (int, string, string) Key(EntityHandle outer, StringHandle space, StringHandle name) =>
            (outer.IsNil ? 0 : GetToken(outer), reader.GetString(space), reader.GetString(name));
        (int, string, string) Defined(TypeDefinition type) => Key(type.GetDeclaringType(), type.Namespace, type.Name);
        (int, string, string) Exported(ExportedType type) =>
            Key(type.Implementation.Kind == HandleKind.ExportedType ? type.Implementation : default, type.Namespace, type.Name);

        var first = new Dictionary<(int, string, string), int>();
        foreach (TypeDefinitionHandle type in reader.TypeDefinitions)
            first.TryAdd(Defined(reader.GetTypeDefinition(type)), GetToken(type));
        foreach (ExportedTypeHandle type in reader.ExportedTypes)
            first.TryAdd(Exported(reader.GetExportedType(type)), GetToken(type));
        foreach (TypeDefinition type in TypeDefs)
        {
            Add(first[Defined(type)]);
            AddFirstOfEachName(type.GetFields().Select(row => ((EntityHandle)row, reader.GetFieldDefinition(row).Name)));
            AddFirstOfEachName(type.GetMethods().Select(row => ((EntityHandle)row, reader.GetMethodDefinition(row).Name)));
        }
        foreach (ExportedTypeHandle type in reader.ExportedTypes)
            Add(first[Exported(reader.GetExportedType(type))]);
        foreach (TypeReference type in TypeRefs)
            Add(first.GetValueOrDefault(Key(default, type.Namespace, type.Name)));
        Finish("names");
    }

    void AddSignature(BlobHandle blob, bool bareType = false)
    {
        var decoder = new SignatureDecoder<ulong, object>(new Trees(), reader, null);
        BlobReader bytes = reader.GetBlobReader(blob);
        SignatureHeader header = reader.GetBlobReader(blob).ReadSignatureHeader();
        AddWide(bareType ? decoder.DecodeType(ref bytes) : header.Kind switch
        {
            SignatureKind.Field => Trees.Node(0, header.RawValue, 0, decoder.DecodeFieldSignature(ref bytes)),
            SignatureKind.LocalVariables => Trees.Node(0, header.RawValue, 0, [.. decoder.DecodeLocalSignature(ref bytes)]),
            SignatureKind.MethodSpecification => Trees.Node(0, header.RawValue, 0, [.. decoder.DecodeMethodSpecificationSignature(ref bytes)]),
            _ => Trees.Method(0, decoder.DecodeMethodSignature(ref bytes)),
        });
    }

    void Signatures()
    {
        foreach (var row in Fields) AddSignature(row.Signature);
        foreach (var row in Methods) AddSignature(row.Signature);
        foreach (var row in MemberRefs) AddSignature(row.Signature);
        foreach (var row in StandAlones) AddSignature(row.Signature);
        foreach (var row in Properties) AddSignature(row.Signature);
        foreach (var row in TypeSpecs) AddSignature(row.Signature, bareType: true);
        foreach (var row in MethodSpecs) AddSignature(row.Signature);
        Finish("signatures");
    }

    void Contents(CorHeader header)
    {
        foreach (MethodDefinition method in Methods)
        {
            if (method.RelativeVirtualAddress == 0 || (method.ImplAttributes & MethodImplAttributes.CodeTypeMask) != 0)
                continue;
            MethodBodyBlock body = pe.GetMethodBody(method.RelativeVirtualAddress);
            Add(body.Size, body.MaxStack, body.LocalVariablesInitialized ? 1 : 0);
            Add(body.LocalSignature);
            Add(body.GetILReader());
            foreach (ExceptionRegion clause in body.ExceptionRegions)
            {
                Add((int)clause.Kind, clause.TryOffset, clause.TryLength, clause.HandlerOffset, clause.HandlerLength,
                    clause.Kind == ExceptionRegionKind.Catch ? GetToken(clause.CatchType) : Math.Max(clause.FilterOffset, 0));
            }
        }
        Finish("bodies");
        foreach (ManifestResource resource in Resources)
        {
            if (!resource.Implementation.IsNil)
            {
                Add(0);
                continue;
            }
            PEMemoryBlock block = pe.GetSectionData(header.ResourcesDirectory.RelativeVirtualAddress + (int)resource.Offset);
            Add(block.GetReader(4, block.GetReader().ReadInt32()));
        }
        Add(header.EntryPointTokenOrRelativeVirtualAddress, (int)header.Flags);
        Finish("resources");
    }
}

// Hashes a signature from its leaves up, as hash_node does.
sealed class Trees : ISignatureTypeProvider<ulong, object>
{
    public static ulong Node(SignatureTypeCode element, byte convention, int number, params ulong[] children) =>
        children.Aggregate(Digests.Mix(Digests.Mix(Digests.Mix(0, (ulong)element), convention), (uint)number), Digests.Mix);

    public static ulong Method(SignatureTypeCode element, MethodSignature<ulong> method) =>
        Node(element, method.Header.RawValue, method.GenericParameterCount, [method.ReturnType, .. method.ParameterTypes]);

    // The type of a modifier comes without a kind, and stays a token.
    static ulong Named(EntityHandle type, byte kind) => kind == 0 ? (ulong)GetToken(type) : Node((SignatureTypeCode)kind, 0, GetToken(type));

    public ulong GetTypeFromDefinition(MetadataReader reader, TypeDefinitionHandle type, byte kind) => Named(type, kind);
    public ulong GetTypeFromReference(MetadataReader reader, TypeReferenceHandle type, byte kind) => Named(type, kind);
    public ulong GetTypeFromSpecification(MetadataReader reader, object context, TypeSpecificationHandle type, byte kind) => Named(type, kind);
    public ulong GetPrimitiveType(PrimitiveTypeCode code) => Node((SignatureTypeCode)code, 0, 0);
    public ulong GetSZArrayType(ulong item) => Node(SignatureTypeCode.SZArray, 0, 0, item);
    public ulong GetArrayType(ulong item, ArrayShape shape) => Node(SignatureTypeCode.Array, 0, shape.Rank, item);
    public ulong GetByReferenceType(ulong item) => Node(SignatureTypeCode.ByReference, 0, 0, item);
    public ulong GetPointerType(ulong item) => Node(SignatureTypeCode.Pointer, 0, 0, item);
    public ulong GetPinnedType(ulong item) => Node(SignatureTypeCode.Pinned, 0, 0, item);
    public ulong GetFunctionPointerType(MethodSignature<ulong> method) => Method(SignatureTypeCode.FunctionPointer, method);
    public ulong GetGenericTypeParameter(object context, int index) => Node(SignatureTypeCode.GenericTypeParameter, 0, index);
    public ulong GetGenericMethodParameter(object context, int index) => Node(SignatureTypeCode.GenericMethodParameter, 0, index);
    public ulong GetGenericInstantiation(ulong generic, ImmutableArray<ulong> arguments) =>
        Node(SignatureTypeCode.GenericTypeInstance, 0, 0, [generic, .. arguments]);
    public ulong GetModifiedType(ulong modifier, ulong type, bool required) =>
        Node(required ? SignatureTypeCode.RequiredModifier : SignatureTypeCode.OptionalModifier, 0, (int)modifier, type);
}
