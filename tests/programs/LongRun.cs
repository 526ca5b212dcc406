// A service's life in brief: faults at its start, and then churn that buries them.
// Usage: LongRun CHURNED [measure]
// Right answer: a leak of 1,200 lambdas and one of 60 assemblies, 3 failures, 60 plugins that
// unload, and churn of CHURNED lambdas. With `measure`, memory is printed ten times on the way.
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class LongRun
{
    const MethodImplOptions Whole = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;
    static readonly List<Func<int, int>> Kept = new();

    [StructLayout(LayoutKind.Sequential)]
    struct MallocInfo { public long Arena, A, B, C, Mapped, D, E, InUse, F, G; }

    [DllImport("libc", EntryPoint = "mallinfo2")]
    static extern MallocInfo Malloc();

    static void Main(string[] args)
    {
        int churned = int.Parse(args[0]);
        for (int i = 0; i < 3; i++) Fail();
        for (int i = 0; i < 60; i++) Plugin(i);
        for (int i = 0; i < 60; i++) Permanent(i);
        long sum = 0;
        for (int i = 1; i <= churned; i++)
        {
            // It goes on for long enough not to pass for a cache that has filled.
            if (Kept.Count < 1200) Leak();
            sum += Churn(i);
            if (i % 1000 == 0) Collect(1);
            if (args.Length > 1 && i % (churned / 10) == 0) Measure(i);
        }
        Collect(4);
        Console.Write($"sum={sum} kept={Kept.Count} jitted=");
        Console.WriteLine(JitInfo.GetCompiledMethodCount());
    }

    static void Measure(int churned)
    {
        Collect(3);
        var heap = Malloc();
        Console.WriteLine($"churned={churned} resident={Environment.WorkingSet} allocated={heap.InUse + heap.Mapped}");
    }

    static void Collect(int times)
    {
        for (int i = 0; i < times; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
    }

    static Expression<Func<int, int>> Add(int amount)
    {
        var x = Expression.Parameter(typeof(int), "x");
        return Expression.Lambda<Func<int, int>>(Expression.Add(x, Expression.Constant(1000 + amount)), x);
    }

    [MethodImpl(Whole)]
    static void Leak() => Kept.Add(Add(0).Compile()); // site: leak

    [MethodImpl(Whole)]
    static int Churn(int i) => Add(i).Compile()(1); // site: churn

    [MethodImpl(Whole)]
    static void Fail()
    {
        var method = new DynamicMethod("Broken", typeof(int), Type.EmptyTypes); // site: failed
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Ret);
        try { method.CreateDelegate<Func<int>>()(); } catch (InvalidProgramException) { }
    }

    [MethodImpl(Whole)]
    static void Permanent(int i) =>
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName($"Rule{i}"), AssemblyBuilderAccess.Run); // site: assemblies

    [MethodImpl(Whole)]
    static void Plugin(int i)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName($"Plugin{i}"), AssemblyBuilderAccess.RunAndCollect); // site: plugins
        var type = assembly.DefineDynamicModule("Plugin").DefineType("Plugin");
        var il = type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, typeof(int), Type.EmptyTypes).GetILGenerator();
        il.Emit(OpCodes.Ldc_I4_1);
        il.Emit(OpCodes.Ret);
        type.CreateType().GetMethod("Run").CreateDelegate<Func<int>>()();
    }
}
