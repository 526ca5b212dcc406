// Makes methods for `show`, and prints for each a line of JSON with what it emitted.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.RegularExpressions;

public class Holder
{
    public int Count;
    public static string Label;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Twice(int value) => 2 * value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static T Same<T>(T value) => value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Take(object value) { }

    public static void Never() { }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Ordinary(string text)
    {
        try { return Twice(int.Parse(text)); }
        catch (FormatException) { return "no number".Length; }
    }
}

public class Box<T>
{
    public T Value;
    public static T Shared;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public T Get() => Value;
}

// Emits IL, and notes each instruction as reflection names it.
class Script(ILGenerator il)
{
    public readonly List<object> Noted = new();
    public ILGenerator Il => il;

    void Note(OpCode op, object operand) => Noted.Add(new { offset = il.ILOffset, op = op.Name, operand });

    public static string Name(Type type) =>
        type == typeof(int) ? "int" : type == typeof(long) ? "long" : type == typeof(string) ? "string"
        : type == typeof(object) ? "object"
        : type.IsArray ? Name(type.GetElementType()) + "[]"
        : type.IsByRef ? "ref " + Name(type.GetElementType())
        : type.IsGenericType ? type.GetGenericTypeDefinition().FullName.Split('`')[0] + Arguments(type.GenericTypeArguments)
        : type.FullName;

    static string Arguments(Type[] types) => types.Length == 0 ? "" : $"<{string.Join(", ", types.Select(Name))}>";

    public static string Name(MemberInfo member) => member switch
    {
        Type type => Name(type),
        DynamicMethod => member.Name,
        MethodInfo method => $"{Name(method.DeclaringType)}.{method.Name}{Arguments(method.GetGenericArguments())}",
        _ => $"{Name(member.DeclaringType)}.{member.Name}",
    };

    public void Do(params OpCode[] ops) { foreach (var op in ops) { Note(op, null); il.Emit(op); } }
    public void Do(OpCode op, string text) { Note(op, text); il.Emit(op, text); }
    public void Do(OpCode op, int number) { Note(op, number); il.Emit(op, number); }
    public void Do(OpCode op, long number) { Note(op, number); il.Emit(op, number); }
    public void Do(OpCode op, float number) { Note(op, number); il.Emit(op, number); }
    public void Do(OpCode op, double number) { Note(op, double.IsNaN(number) ? "NaN" : number); il.Emit(op, number); }
    public void Do(OpCode op, Type type) { Note(op, Name(type)); il.Emit(op, type); }
    public void Do(OpCode op, FieldInfo field) { Note(op, Name(field)); il.Emit(op, field); }
    public void Do(OpCode op, MethodInfo method) { Note(op, Name(method)); il.Emit(op, method); }
    public void Do(OpCode op, ConstructorInfo method) { Note(op, Name(method)); il.Emit(op, method); }

    public void CallIndirectly()
    {
        Note(OpCodes.Calli, "(int): int");
        il.EmitCalli(OpCodes.Calli, CallingConventions.Standard, typeof(int), [typeof(int)], null);
    }
}

static class Shown
{
    const string Hostile = "\u001b[2J\u0007\"quoted\" back\\slash\nline\0\u202e\u009b é 😀";
    static readonly MethodInfo Twice = typeof(Holder).GetMethod("Twice"), Take = typeof(Holder).GetMethod("Take");
    static readonly List<object> Kept = new();

    static void Print(object facts) => Console.WriteLine(JsonSerializer.Serialize(facts));

    static DynamicMethod New(string name) => new(name, typeof(int), [typeof(int)], typeof(Shown).Module); // site

    static void Run(DynamicMethod method)
    {
        var run = method.CreateDelegate<Func<int, int>>();
        Kept.Add(run);
        run(1); // first use
    }

    static void EmitTokens(Script s, MethodInfo callee)
    {
        s.Do(OpCodes.Newobj, typeof(Holder).GetConstructor([]));
        s.Do(OpCodes.Ldfld, typeof(Holder).GetField("Count"));
        s.Do(OpCodes.Call, Twice);
        s.Do(OpCodes.Call, typeof(Holder).GetMethod("Same").MakeGenericMethod(typeof(int)));
        s.Do(OpCodes.Call, callee);
        s.Do(OpCodes.Ldc_I8, (long)Twice.MethodHandle.GetFunctionPointer());
        s.Do(OpCodes.Conv_I);
        s.CallIndirectly();
        s.Do(OpCodes.Box, typeof(int));
        s.Do(OpCodes.Call, Take);
        s.Do(OpCodes.Ldstr, Hostile);
        s.Do(OpCodes.Call, typeof(Holder).GetMethod("Same").MakeGenericMethod(typeof(string)));
        s.Do(OpCodes.Stsfld, typeof(Holder).GetField("Label"));
        s.Do(OpCodes.Ldstr, "");
        s.Do(OpCodes.Stsfld, typeof(Box<string>).GetField("Shared"));
        s.Do(OpCodes.Newobj, typeof(Box<string>).GetConstructor([]));
        s.Do(OpCodes.Callvirt, typeof(Box<string>).GetMethod("Get"));
        s.Do(OpCodes.Isinst, typeof(Dictionary<string, int[]>));
        s.Do(OpCodes.Call, Take);
        s.Do(OpCodes.Newobj, typeof(Box<long>).GetConstructor([]));
        s.Do(OpCodes.Ldfld, typeof(Box<long>).GetField("Value"));
        s.Do(OpCodes.Conv_I4);
        s.Do(OpCodes.Newarr, typeof(Guid));
        s.Do(OpCodes.Call, Take);
        s.Do(OpCodes.Ldtoken, typeof(Holder).GetMethod("Never"));
        s.Do(OpCodes.Ldtoken, typeof(Holder).GetField("Label"));
        s.Do(OpCodes.Ldtoken, typeof(Holder));
        s.Do(OpCodes.Ldc_R4, 0.1f);
        s.Do(OpCodes.Ldc_R8, -1.0 / 3);
        s.Do(OpCodes.Ldc_R8, double.NaN);
        s.Do(OpCodes.Pop, OpCodes.Pop, OpCodes.Pop, OpCodes.Pop, OpCodes.Pop, OpCodes.Pop);
        s.Do(OpCodes.Ldc_I4, -100000);
        s.Do(OpCodes.Ret);
    }

    static void Tokens()
    {
        var callee = New("Callee");
        new Script(callee.GetILGenerator()).Do(OpCodes.Ldarg_0, OpCodes.Ret);
        var method = New("Tokens");
        var s = new Script(method.GetILGenerator());
        EmitTokens(s, callee);
        Run(method);
        Print(new { name = method.Name, il = s.Noted, hostile = Hostile });
    }

    static void Branches()
    {
        var method = New("Branches\u001b[31m");
        var il = method.GetILGenerator();
        Label[] cases = [il.DefineLabel(), il.DefineLabel()];
        var offsets = new List<int>();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Switch, cases);
        il.Emit(OpCodes.Br, cases[1]);
        il.Emit(OpCodes.Ldstr, "dead");
        il.Emit(OpCodes.Call, Take);
        foreach (var label in cases)
        {
            il.MarkLabel(label);
            offsets.Add(il.ILOffset);
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Call, Twice);
            il.Emit(OpCodes.Starg_S, (byte)0);
        }
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Ret);
        Run(method);
        Print(new { name = method.Name, cases = offsets });
    }

    static string[] EmitGuarded(ILGenerator il)
    {
        Type[] locals = [typeof(int), typeof(List<string>), typeof(Guid[]), typeof(Holder)];
        foreach (var type in locals)
            il.DeclareLocal(type);
        il.BeginExceptionBlock();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Call, Twice);
        il.Emit(OpCodes.Stloc_0);
        il.BeginCatchBlock(typeof(FormatException));
        il.Emit(OpCodes.Call, Take);
        il.BeginExceptFilterBlock();
        il.Emit(OpCodes.Pop);
        il.Emit(OpCodes.Ldarg_0);
        il.BeginCatchBlock(null);
        il.Emit(OpCodes.Call, Take);
        il.BeginFinallyBlock();
        il.Emit(OpCodes.Ldnull);
        il.Emit(OpCodes.Call, Take);
        il.EndExceptionBlock();
        il.Emit(OpCodes.Ldloc_0);
        il.Emit(OpCodes.Ret);
        return locals.Select(type => Script.Name(type)).ToArray();
    }

    static IEnumerable<object> Clauses(MethodInfo method) =>
        method.GetMethodBody().ExceptionHandlingClauses.Select(clause =>
        {
            bool catches = clause.Flags == ExceptionHandlingClauseOptions.Clause;
            var facts = new Dictionary<string, object>
            {
                ["kind"] = catches ? "catch" : clause.Flags.ToString().ToLowerInvariant(),
                ["try_offset"] = clause.TryOffset,
                ["try_size"] = clause.TryLength,
                ["handler_offset"] = clause.HandlerOffset,
                ["handler_size"] = clause.HandlerLength,
            };
            if (catches)
                facts["catches"] = Script.Name(clause.CatchType);
            if (clause.Flags == ExceptionHandlingClauseOptions.Filter)
                facts["filter_offset"] = clause.FilterOffset;
            return facts;
        });

    static void Describe(MethodInfo method) => Print(new
    {
        name = Script.Name(method),
        il_hex = Convert.ToHexString(method.GetMethodBody().GetILAsByteArray()).ToLowerInvariant(),
        locals = method.GetMethodBody().LocalVariables.Select(local => Script.Name(local.LocalType)),
        clauses = Clauses(method),
    });

    // Reflection cannot read a dynamic method's clauses, so it reads those of an emitted twin.
    static void Built()
    {
        var type = AssemblyBuilder.DefineDynamicAssembly(new("Built"), AssemblyBuilderAccess.Run) // assembly
            .DefineDynamicModule("Built").DefineType("Made.Type", TypeAttributes.Public);
        ILGenerator Define(string name) => type.DefineMethod(
            name, MethodAttributes.Public | MethodAttributes.Static, typeof(int), [typeof(int)]).GetILGenerator();
        var s = new Script(Define("Tokens"));
        EmitTokens(s, Twice);
        EmitGuarded(Define("Guarded"));
        var made = type.CreateType();
        foreach (var name in new[] { "Tokens", "Guarded" })
            made.GetMethod(name).CreateDelegate<Func<int, int>>()(1);
        Print(new { name = "Made.Type.Tokens", il = s.Noted });
        Describe(made.GetMethod("Guarded"));

        var method = New("Guarded");
        var locals = EmitGuarded(method.GetILGenerator());
        Run(method);
        Print(new { name = method.Name, locals, clauses = Clauses(made.GetMethod("Guarded")) });
    }

    static void Raw()
    {
        var method = New("Raw");
        var info = method.GetDynamicILInfo();
        byte[] twice = BitConverter.GetBytes(info.GetTokenFor(Twice.MethodHandle));
        byte[] caught = BitConverter.GetBytes(info.GetTokenFor(typeof(FormatException).TypeHandle));
        // try { local = Twice(argument); } catch (FormatException) { } return local;
        info.SetCode([0x02, 0x28, .. twice, 0x0A, 0xDE, 3, 0x26, 0xDE, 0, 0x06, 0x2A], 2);
        info.SetLocalSignature([0x07, 2, 0x08, 0x0E]);
        info.SetExceptions([0x01, 16, 0, 0, 0, 0, 0, 0, 9, 9, 0, 3, .. caught]);
        Run(method);
    }

    static DynamicMethod Doubler(string name)
    {
        var method = New(name);
        var s = new Script(method.GetILGenerator());
        s.Do(OpCodes.Ldarg_0);
        s.Do(OpCodes.Call, Twice);
        s.Do(OpCodes.Ldc_I4, 0x1234567);
        s.Do(OpCodes.Xor, OpCodes.Ret);
        return method;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Descend(int depth)
    {
        if (depth == 0)
            Run(Doubler("Deep"));
        else
            Descend(depth - 1);
        Holder.Take(null);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Forget() => Doubler("Brief").CreateDelegate<Func<int, int>>()(1);

    static void Broken()
    {
        var method = New("Broken");
        new Script(method.GetILGenerator()).Do(OpCodes.Ldarg_0, OpCodes.Add, OpCodes.Ret);
        try { Run(method); } catch (InvalidProgramException) { }
    }

    static void Secrets(string literal, string pattern)
    {
        var method = New("Secret");
        var s = new Script(method.GetILGenerator());
        s.Do(OpCodes.Ldstr, literal);
        s.Do(OpCodes.Call, Take);
        s.Do(OpCodes.Ldarg_0, OpCodes.Ret);
        Run(method);
        new Regex(pattern, RegexOptions.Compiled).IsMatch(pattern + "1");
    }

    static void Main()
    {
        Tokens();
        Branches();
        Built();
        Raw();
        Broken();
        for (int i = 0; i < 20; i++)
            Run(Doubler("Copy"));
        Run(Doubler("CopyOfAnotherName"));
        Descend(12);
        // Not arguments, since the command line is recorded.
        Secrets(Environment.GetEnvironmentVariable("LITERAL"), Environment.GetEnvironmentVariable("PATTERN"));

        Holder.Ordinary("1");
        var loaded = Assembly.Load(File.ReadAllBytes(typeof(Shown).Assembly.Location)); // load
        var ordinary = loaded.GetType("Holder").GetMethod("Ordinary");
        ordinary.CreateDelegate<Func<string, int>>()("1");
        Describe(ordinary);

        for (int i = 0; i < 6; i++)
        {
            Forget();
            for (int round = 0; round < 3; round++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
        }
    }
}
