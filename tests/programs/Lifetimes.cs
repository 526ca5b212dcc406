// Modules of every source. Each runs one method; some are then unloaded.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

public static class Lifetimes
{
    static readonly List<object> Kept = new();

    public static void InBytes() { }
    public static void InCollectibleBytes() { }
    public static void Generic<T>() { }

    static void Main()
    {
        Load();
        for (int i = 0; i < 10; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        Console.WriteLine($"kept={Kept.Count}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Load()
    {
        byte[] bytes = File.ReadAllBytes(typeof(Lifetimes).Assembly.Location);
        Call(Assembly.Load(bytes).GetType("Lifetimes").GetMethod("InBytes"));

        var context = new AssemblyLoadContext("short-lived", isCollectible: true);
        Call(context.LoadFromStream(new MemoryStream(bytes)).GetType("Lifetimes").GetMethod("InCollectibleBytes"));
        context.Unload();

        Emit("Permanent", AssemblyBuilderAccess.Run);
        Kept.Add(Emit("Held", AssemblyBuilderAccess.RunAndCollect));
        // Code for a permanent method over a collectible type goes when that type does.
        Call(typeof(Lifetimes).GetMethod("Generic").MakeGenericMethod(Emit("Dropped", AssemblyBuilderAccess.RunAndCollect)));
    }

    static Type Emit(string name, AssemblyBuilderAccess access)
    {
        var module = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(name), access).DefineDynamicModule(name);
        var builder = module.DefineType(name, TypeAttributes.Public | TypeAttributes.Sealed, typeof(ValueType));
        builder.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static).GetILGenerator().Emit(OpCodes.Ret);
        var type = builder.CreateType();
        Call(type.GetMethod("Run"));
        return type;
    }

    static void Call(MethodInfo method) => method.CreateDelegate<Action>()();
}
