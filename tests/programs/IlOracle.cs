// Prints a digest of every method body in the given assemblies, as System.Reflection.Metadata and
// System.Reflection.Emit.OpCodes read it, in the same form as tests/tools/il_dump.c.
using System;
using System.IO;
using System.Linq;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

static class IlOracle
{
    static readonly OpCode[] Table = new OpCode[0x200];
    static ulong digest;

    static void Add(long value) => digest = (digest ^ (ulong)value) * 0x100000001B3 + (digest >> 32);

    static int Index(OpCode op) => (op.Size == 2 ? 0x100 : 0) | op.Value & 0xFF;

    static long ReadOperand(ref BlobReader il, OperandType type) => type switch
    {
        OperandType.InlineNone => 0,
        OperandType.ShortInlineVar => il.ReadByte(),
        OperandType.InlineVar => il.ReadUInt16(),
        OperandType.ShortInlineI or OperandType.ShortInlineBrTarget => il.ReadSByte(),
        OperandType.InlineI or OperandType.InlineBrTarget => il.ReadInt32(),
        OperandType.InlineI8 or OperandType.InlineR => il.ReadInt64(),
        _ => il.ReadUInt32(),
    };

    static void AddCode(BlobReader il)
    {
        while (il.RemainingBytes > 0)
        {
            Add(il.Offset);
            int first = il.ReadByte();
            OpCode op = Table[first == 0xFE ? 0x100 | il.ReadByte() : first];
            long operand = ReadOperand(ref il, op.OperandType);
            Add(Index(op));
            Add(operand);
            if (op.OperandType is OperandType.InlineBrTarget or OperandType.ShortInlineBrTarget)
                Add(il.Offset + operand);
            if (op.OperandType == OperandType.InlineSwitch)
                for (long end = il.Offset + 4 * operand; il.Offset < end;)
                    Add(end + il.ReadInt32());
        }
    }

    static void AddClause(ExceptionRegion region)
    {
        Add((int)region.Kind);
        Add(region.TryOffset);
        Add(region.TryLength);
        Add(region.HandlerOffset);
        Add(region.HandlerLength);
        if (region.Kind == ExceptionRegionKind.Catch) Add(MetadataTokens.GetToken(region.CatchType));
        if (region.Kind == ExceptionRegionKind.Filter) Add(region.FilterOffset);
    }

    static void Dump(string path, TextWriter output)
    {
        using var image = new PEReader(File.OpenRead(path));
        output.WriteLine($"file {path}");
        var metadata = image.GetMetadataReader();
        foreach (var handle in metadata.MethodDefinitions)
        {
            int address = metadata.GetMethodDefinition(handle).RelativeVirtualAddress;
            if (address == 0) continue;
            var body = image.GetMethodBody(address);
            digest = 1;
            Add(body.MaxStack);
            Add(body.LocalSignature.IsNil ? 0 : MetadataTokens.GetToken(body.LocalSignature));
            Add(body.LocalVariablesInitialized ? 1 : 0);
            AddCode(body.GetILReader());
            foreach (var region in body.ExceptionRegions) AddClause(region);
            output.WriteLine($"{MetadataTokens.GetToken(handle):x8} {digest:x16}");
        }
    }

    // "Popref_popi" is two values, "Push0" none, and "Varpop" depends on a signature.
    static int Count(StackBehaviour behaviour) => behaviour.ToString() switch
    {
        "Pop0" or "Push0" => 0,
        "Varpop" or "Varpush" => 255,
        string name => name.Split('_').Length,
    };

    static void Main(string[] args)
    {
        using var output = new StreamWriter(Console.OpenStandardOutput());
        var opcodes = typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null));
        foreach (var op in opcodes.Where(op => op.OpCodeType != OpCodeType.Nternal).OrderBy(Index))
        {
            Table[Index(op)] = op;
            int size;
            unsafe
            {
                long zeros = 0;
                var operand = new BlobReader((byte*)&zeros, sizeof(long));
                ReadOperand(ref operand, op.OperandType);
                size = operand.Offset;
            }
            output.WriteLine($"opcode {Index(op):x3} {op.Name} operand {size} "
                + $"pops {Count(op.StackBehaviourPop)} pushes {Count(op.StackBehaviourPush)}");
        }
        foreach (string path in args) Dump(path, output);
    }
}
