// Names everything in the given assemblies with System.Reflection.Metadata, in the same form as
// tests/tools/metadata_dump.c. Of a portable PDB it prints the tables' layout.
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

using var output = new StreamWriter(Console.OpenStandardOutput(), bufferSize: 1 << 16);
foreach (string path in args)
{
    output.WriteLine($"file\t{path}");
    using var file = File.OpenRead(path);
    if (path.EndsWith(".pdb"))
    {
        using var pdb = MetadataReaderProvider.FromPortablePdbStream(file);
        WriteLayout(pdb.GetMetadataReader());
        continue;
    }
    using var image = new PEReader(file);
    var reader = image.GetMetadataReader();
    var header = image.PEHeaders.CorHeader;
    var mvid = reader.GetGuid(reader.GetModuleDefinition().Mvid);
    output.WriteLine($"assembly\t{reader.GetString(reader.GetAssemblyDefinition().Name)}");
    output.WriteLine($"mvid\t{Convert.ToHexString(mvid.ToByteArray())}");
    output.WriteLine($"entry point\t{header.EntryPointTokenOrRelativeVirtualAddress:x8}");
    output.WriteLine($"ReadyToRun\t{header.ManagedNativeHeaderDirectory.Size > 0}");
    WriteLayout(reader);

    var namer = new Namer(reader);
    TableIndex[] named =
    [
        TableIndex.TypeRef, TableIndex.TypeDef, TableIndex.Field, TableIndex.MethodDef,
        TableIndex.MemberRef, TableIndex.TypeSpec, TableIndex.MethodSpec,
    ];
    foreach (var table in named)
    {
        for (int row = 1; row <= reader.GetTableRowCount(table); row++)
        {
            var handle = MetadataTokens.EntityHandle(table, row);
            output.WriteLine($"{MetadataTokens.GetToken(handle):x8}\t{namer.Name(handle)}");
        }
    }
}

void WriteLayout(MetadataReader reader)
{
    var tables = Enum.GetValues<TableIndex>().Where(t => reader.GetTableRowCount(t) > 0).ToList();
    foreach (var table in tables)
    {
        int offset = reader.GetTableMetadataOffset(table) - reader.GetTableMetadataOffset(tables[0]);
        output.WriteLine(
            $"table {(int)table:x2}\t{reader.GetTableRowCount(table)} rows of "
            + $"{reader.GetTableRowSize(table)} bytes at {offset}");
    }
}

abstract record Shape
{
    public abstract string Text { get; }
    public virtual string Declaring => Text;
    public static string Join(IEnumerable<Shape> types) => string.Join(", ", types.Select(t => t.Text));
    public static string List(Shape[] types) => types.Length == 0 ? "" : $"<{Join(types)}>";
}

record Plain(string Name) : Shape
{
    public override string Text => Name;
}

record ArrayOf(Shape Element, string Ranks) : Shape
{
    public override string Text => Element.Text + Ranks;
}

record Level(string Name, int Arity);

record Named(Level[] Levels, Shape[] Arguments, bool IsOpen = false) : Shape
{
    static readonly Dictionary<string, string> Keywords = new()
    {
        ["System.Void"] = "void", ["System.Boolean"] = "bool", ["System.Char"] = "char",
        ["System.SByte"] = "sbyte", ["System.Byte"] = "byte", ["System.Int16"] = "short",
        ["System.UInt16"] = "ushort", ["System.Int32"] = "int", ["System.UInt32"] = "uint",
        ["System.Int64"] = "long", ["System.UInt64"] = "ulong", ["System.Single"] = "float",
        ["System.Double"] = "double", ["System.Decimal"] = "decimal", ["System.String"] = "string",
        ["System.IntPtr"] = "nint", ["System.UIntPtr"] = "nuint", ["System.Object"] = "object",
    };

    public override string Text =>
        Levels is [("System.Nullable", 1)] && Arguments.Length == 1 && !IsOpen
            ? Arguments[0].Text + "?"
            : Keywords.GetValueOrDefault(Declaring) ?? Declaring;

    public override string Declaring => string.Join(".", Levels.Select((level, i) =>
    {
        if (Arguments.Length == 0)
            return level.Arity == 0 ? level.Name : $"{level.Name}<{new string(',', level.Arity - 1)}>";
        var rest = Arguments.Skip(Levels.Take(i).Sum(outer => outer.Arity));
        return level.Name + List([.. i == Levels.Length - 1 ? rest : rest.Take(level.Arity)]);
    }));
}

record Generics(Shape[] OfType, Shape[] OfMethod)
{
    public static readonly Generics None = new([], []);
}

class Namer(MetadataReader reader) : ISignatureTypeProvider<Shape, Generics>
{
    public string Name(EntityHandle handle)
    {
        switch (handle.Kind)
        {
            case HandleKind.FieldDefinition:
                var field = reader.GetFieldDefinition((FieldDefinitionHandle)handle);
                return $"{Type(field.GetDeclaringType()).Declaring}.{reader.GetString(field.Name)}";
            case HandleKind.MethodSpecification:
                var instance = reader.GetMethodSpecification((MethodSpecificationHandle)handle);
                return Member(instance.Method, [.. instance.DecodeSignature(this, Generics.None)]);
            case HandleKind.MethodDefinition or HandleKind.MemberReference:
                return Member(handle, null);
            default:
                return Type(handle).Text;
        }
    }

    string Member(EntityHandle handle, Shape[] arguments)
    {
        EntityHandle parent;
        StringHandle name;
        BlobHandle signature;
        if (handle.Kind == HandleKind.MethodDefinition)
        {
            var method = reader.GetMethodDefinition((MethodDefinitionHandle)handle);
            (parent, name, signature) = (method.GetDeclaringType(), method.Name, method.Signature);
            arguments ??= OwnNames(method.GetGenericParameters());
        }
        else
        {
            var member = reader.GetMemberReference((MemberReferenceHandle)handle);
            (parent, name, signature) = (member.Parent, member.Name, member.Signature);
            if (parent.Kind == HandleKind.MethodDefinition)
                parent = reader.GetMethodDefinition((MethodDefinitionHandle)parent).GetDeclaringType();
        }

        var type = Type(parent);
        string text = $"{type.Declaring}.{reader.GetString(name)}";
        var blob = reader.GetBlobReader(signature);
        if (reader.GetBlobReader(signature).ReadSignatureHeader().Kind == SignatureKind.Field)
            return text;

        var generics = new Generics((type as Named)?.Arguments ?? [], arguments ?? []);
        var decoded = new SignatureDecoder<Shape, Generics>(this, reader, generics).DecodeMethodSignature(ref blob);
        arguments ??= [.. Enumerable.Range(0, decoded.GenericParameterCount).Select(i => new Plain($"!!{i}"))];
        return $"{text}{Shape.List(arguments)}({Shape.Join(Parameters(decoded))}): {decoded.ReturnType.Text}";
    }

    static IEnumerable<Shape> Parameters(MethodSignature<Shape> signature)
    {
        if (signature.Header.CallingConvention != SignatureCallingConvention.VarArgs)
            return signature.ParameterTypes;
        var extra = signature.ParameterTypes.Skip(signature.RequiredParameterCount);
        return signature.ParameterTypes.Take(signature.RequiredParameterCount)
            .Append(new Plain(extra.Any() ? $"__arglist({Shape.Join(extra)})" : "__arglist"));
    }

    Shape[] OwnNames(GenericParameterHandleCollection parameters) =>
        [.. parameters.Select(p => new Plain(reader.GetString(reader.GetGenericParameter(p).Name)))];

    Shape Type(EntityHandle handle) => handle.Kind switch
    {
        HandleKind.TypeSpecification =>
            GetTypeFromSpecification(reader, Generics.None, (TypeSpecificationHandle)handle, 0),
        HandleKind.TypeDefinition => new Named(
            Levels(handle),
            OwnNames(reader.GetTypeDefinition((TypeDefinitionHandle)handle).GetGenericParameters()),
            IsOpen: true),
        _ => new Named(Levels(handle), []),
    };

    Level[] Levels(EntityHandle handle)
    {
        if (handle.Kind == HandleKind.TypeReference)
        {
            var reference = reader.GetTypeReference((TypeReferenceHandle)handle);
            var level = Parse(reference.Namespace, reference.Name);
            bool isNested = reference.ResolutionScope.Kind == HandleKind.TypeReference;
            return isNested ? [.. Levels(reference.ResolutionScope), level] : [level];
        }
        // A definition's arity comes from its parameters, whatever its name says.
        var type = reader.GetTypeDefinition((TypeDefinitionHandle)handle);
        Level[] outer = type.GetDeclaringType().IsNil ? [] : Levels(type.GetDeclaringType());
        int arity = type.GetGenericParameters().Count - outer.Sum(level => level.Arity);
        return [.. outer, Parse(type.Namespace, type.Name) with { Arity = arity }];
    }

    Level Parse(StringHandle space, StringHandle name)
    {
        string prefix = reader.GetString(space);
        string text = (prefix == "" ? "" : prefix + ".") + reader.GetString(name);
        int mark = text.LastIndexOf('`');
        return mark > 0 && int.TryParse(text[(mark + 1)..], out int arity) ? new(text[..mark], arity) : new(text, 0);
    }

    static Shape ArrayType(Shape element, string rank) =>
        element is ArrayOf inner ? new ArrayOf(inner.Element, rank + inner.Ranks) : new ArrayOf(element, rank);

    public Shape GetSZArrayType(Shape element) => ArrayType(element, "[]");
    public Shape GetArrayType(Shape element, ArrayShape shape) =>
        ArrayType(element, shape.Rank == 1 ? "[*]" : $"[{new string(',', shape.Rank - 1)}]");
    public Shape GetByReferenceType(Shape element) => new Plain("ref " + element.Text);
    public Shape GetPointerType(Shape element) => new Plain(element.Text + "*");
    public Shape GetPinnedType(Shape element) => element;
    public Shape GetModifiedType(Shape modifier, Shape type, bool isRequired) => type;
    public Shape GetPrimitiveType(PrimitiveTypeCode code) => new Named([new($"System.{code}", 0)], []);
    public Shape GetGenericInstantiation(Shape type, ImmutableArray<Shape> arguments) =>
        (Named)type with { Arguments = [.. arguments] };
    public Shape GetGenericTypeParameter(Generics generics, int index) =>
        generics.OfType.Length > 0 ? generics.OfType[index] : new Plain($"!{index}");
    public Shape GetGenericMethodParameter(Generics generics, int index) =>
        generics.OfMethod.Length > 0 ? generics.OfMethod[index] : new Plain($"!!{index}");
    public Shape GetTypeFromDefinition(MetadataReader _, TypeDefinitionHandle handle, byte kind) =>
        new Named(Levels(handle), []);
    public Shape GetTypeFromReference(MetadataReader _, TypeReferenceHandle handle, byte kind) =>
        new Named(Levels(handle), []);
    public Shape GetTypeFromSpecification(MetadataReader _, Generics generics, TypeSpecificationHandle handle, byte kind) =>
        reader.GetTypeSpecification(handle).DecodeSignature(this, generics);

    public Shape GetFunctionPointerType(MethodSignature<Shape> signature)
    {
        bool isManaged = signature.Header.CallingConvention
            is SignatureCallingConvention.Default or SignatureCallingConvention.VarArgs;
        string types = Shape.List([.. Parameters(signature), signature.ReturnType]);
        return new Plain((isManaged ? "delegate*" : "delegate* unmanaged") + types);
    }
}
