// A service with as many compiled methods as its argument says. It answers each line with "ok":
//   load    loads a plug-in, calls it, and tells its context to unload
//   unload  collects until that context has gone
//   jobs    does both, 30 times
//   leak    compiles 120 lambdas in Hazards.Leak, and keeps them
// and any other line, after compiling a dynamic method.
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;

public static class Hazards
{
    const int MethodsPerType = 500;
    static readonly List<object> kept = new();
    static WeakReference plugin;

    public static int Twice(int x) => x * 2;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Load()
    {
        var context = new AssemblyLoadContext("plugin", isCollectible: true);
        context.LoadFromAssemblyPath(typeof(Hazards).Assembly.Location)
            .GetType("Hazards").GetMethod("Twice").Invoke(null, new object[] { 1 });
        context.Unload();
        plugin = new WeakReference(context, trackResurrection: true);
    }

    static void Unload()
    {
        for (int more = 2; more > 0; more -= plugin.IsAlive ? 0 : 1)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Leak() => kept.Add(((Expression<Func<int, int>>)(x => x + 1)).Compile());

    static void CompileType(int number)
    {
        var type = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName($"Bulk{number}"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Bulk").DefineType("Bulk", TypeAttributes.Public);
        for (int i = 0; i < MethodsPerType; i++)
            type.DefineMethod($"m{i}", MethodAttributes.Public | MethodAttributes.Static).GetILGenerator().Emit(OpCodes.Ret);
        foreach (var method in type.CreateType().GetMethods(BindingFlags.Public | BindingFlags.Static))
            method.CreateDelegate<Action>()();
    }

    static void CompileFresh()
    {
        var fresh = new DynamicMethod("fresh", null, null);
        fresh.GetILGenerator().Emit(OpCodes.Ret);
        fresh.CreateDelegate<Action>()();
    }

    static void Main(string[] args)
    {
        for (int i = 0; i < int.Parse(args[0]) / MethodsPerType; i++)
            CompileType(i);
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine("ok"))
        {
            for (int i = 0; line == "jobs" && i < 30; i++, Thread.Sleep(5)) { Load(); Unload(); }
            for (int i = 0; line == "leak" && i < 120; i++) Leak();
            if (line == "load") Load();
            else if (line == "unload") Unload();
            else CompileFresh();
        }
    }
}
