// Generates code of a given size. Usage: Limits WHAT=SIZE...; each makes a method named WHAT_SIZE.
//   name        a name of SIZE characters        member    the same, in an emitted assembly
//   stack       a creator under SIZE frames      il        SIZE bytes of IL
//   literal     a literal of SIZE characters     literals  SIZE literals of 16,000 characters
//   pattern     a regex of SIZE characters       code      SIZE stores, of some 20 bytes of code each
//   nesting     Box<Box<...<int>>>, SIZE deep    doubling  Pair<T, T>, SIZE deep
//   arguments   a type with SIZE type arguments  repeats   one long literal, loaded SIZE times
//   generic     a method with as many            ignored   nothing
using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

public struct Box<T> { }
public struct Pair<T, U> { }

public static class Limits
{
    public static long Sink;
    static readonly ModuleBuilder Module = AssemblyBuilder
        .DefineDynamicAssembly(new AssemblyName("Made"), AssemblyBuilderAccess.Run)
        .DefineDynamicModule("Made");

    public static void Nesting<T>() { }
    public static void Doubling<T>() { }

    static void Run(string name, int times = 0, Action<ILGenerator, int> emit = null)
    {
        var method = new DynamicMethod(name, null, null, typeof(Limits));
        var il = method.GetILGenerator();
        for (int i = 0; i < times; i++) emit(il, i);
        il.Emit(OpCodes.Ret);
        method.CreateDelegate<Action>()();
    }

    static void Load(ILGenerator il, string text)
    {
        il.Emit(OpCodes.Ldstr, text);
        il.Emit(OpCodes.Call, typeof(GC).GetMethod("KeepAlive"));
    }

    static void Store(ILGenerator il, int i)
    {
        il.Emit(OpCodes.Ldc_I8, long.MaxValue - i);
        il.Emit(OpCodes.Stsfld, typeof(Limits).GetField("Sink"));
    }

    static void Repeat(string name, int times)
    {
        var method = new DynamicMethod(name, null, null);
        DynamicILInfo info = method.GetDynamicILInfo();
        byte[] token = BitConverter.GetBytes(info.GetTokenFor(new string('x', 16000)));
        byte[] use = [(byte)OpCodes.Ldstr.Value, .. token, (byte)OpCodes.Pop.Value];
        info.SetCode([.. Enumerable.Repeat(use, times).SelectMany(bytes => bytes), (byte)OpCodes.Ret.Value], 1);
        info.SetLocalSignature(SignatureHelper.GetLocalVarSigHelper().GetSignature());
        method.CreateDelegate<Action>()();
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Descend(string name, int depth)
    {
        if (depth > 1) Descend(name, depth - 1); else Run(name);
    }

    static void Instantiate(string method, int depth, Func<Type, Type> wrap)
    {
        Type type = typeof(int);
        for (int i = 0; i < depth; i++) type = wrap(type);
        typeof(Limits).GetMethod(method).MakeGenericMethod(type).CreateDelegate<Action>()();
    }

    static string[] Parameters(int count) => Enumerable.Range(0, count).Select(i => $"T{i}").ToArray();
    static Type[] Integers(int count) => Enumerable.Repeat(typeof(int), count).ToArray();

    static void Define(string typeName, string name, int ofType = 0, int ofMethod = 0)
    {
        TypeBuilder builder = Module.DefineType(typeName, TypeAttributes.Public);
        if (ofType > 0) builder.DefineGenericParameters(Parameters(ofType));
        MethodBuilder defined = builder.DefineMethod(name, MethodAttributes.Public | MethodAttributes.Static);
        if (ofMethod > 0) defined.DefineGenericParameters(Parameters(ofMethod));
        defined.GetILGenerator().Emit(OpCodes.Ret);
        Type type = builder.CreateType();
        if (ofType > 0) type = type.MakeGenericType(Integers(ofType));
        MethodInfo method = type.GetMethods(BindingFlags.Public | BindingFlags.Static)[0];
        (ofMethod > 0 ? method.MakeGenericMethod(Integers(ofMethod)) : method).CreateDelegate<Action>()();
    }

    static void Make(string what, int size)
    {
        string name = $"{what}_{size}";
        switch (what)
        {
            case "name": Run(name.PadRight(size, 'x')); break;
            case "member": Define($"Long{size}", name.PadRight(size, 'x')); break;
            case "stack": Descend(name, size); break;
            case "il": Run(name, size - 1, (il, _) => il.Emit(OpCodes.Nop)); break;
            case "literal": Run(name, 1, (il, _) => Load(il, new string('x', size))); break;
            case "literals": Run(name, size, (il, i) => Load(il, $"{i}".PadRight(16000, 'x'))); break;
            case "repeats": Repeat(name, size); break;
            case "pattern": new Regex($"[ab]+{size}(?#".PadRight(size - 1, 'x') + ")", RegexOptions.Compiled).IsMatch($"a{size}"); break;
            case "code": Run(name, size, Store); break;
            case "nesting": Instantiate("Nesting", size, t => typeof(Box<>).MakeGenericType(t)); break;
            case "doubling": Instantiate("Doubling", size, t => typeof(Pair<,>).MakeGenericType(t, t)); break;
            case "arguments": Define($"Wide{size}", name, ofType: size); break;
            case "generic": Define($"Generic{size}", name, ofMethod: size); break;
            case "ignored": break;
            default: throw new ArgumentException(what);
        }
    }

    static void Main(string[] args)
    {
        foreach (string[] parts in args.Select(word => word.Split('=')))
            Make(parts[0], int.Parse(parts[1]));
        Console.WriteLine("done");
    }
}
