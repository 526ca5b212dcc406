// Has a method for each reason to compile, and instantiations that a precompiler cannot foresee.
// Each argument names a set of those to run.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;

struct Größe
{
    public int Value;
    public enum Unit { Piece }
}

class Shelf<T>
{
    public class Slot<U>
    {
        public virtual unsafe int Fill<V>(in T item, U[,] grid, delegate*<V, ref int> pick, List<V[]> rest) => sizeof(long);
    }
}

static class Program
{
    public static int Measure<T>() => new List<T> { default }.Distinct().Count();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Precompiled(int x) => x + 1;

    [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
    static int Eager(int x) => x + 2;

    // Its code depends on the processor.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Wide() => System.Numerics.Vector<byte>.One[0] + System.Numerics.Vector<byte>.Count;

    static object Call(Type type) => typeof(Program).GetMethod("Measure").MakeGenericMethod(type).Invoke(null, null);

    // Through reflection, so that no precompiler sees them.
    static void First()
    {
        Call(typeof(Größe));
        Call(typeof(KeyValuePair<,>).MakeGenericType(typeof(Größe.Unit), typeof(string)));
        Call(typeof(ValueTuple<,>).MakeGenericType(typeof(decimal), typeof(short)));
        var slot = typeof(Shelf<>.Slot<>).MakeGenericType(typeof(Größe), typeof(object));
        RuntimeHelpers.PrepareMethod(slot.GetMethod("Fill").MakeGenericMethod(typeof(byte)).MethodHandle,
            new[] { typeof(Größe).TypeHandle, typeof(object).TypeHandle, typeof(byte).TypeHandle });
    }

    static void Emitted()
    {
        var module = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Made"), AssemblyBuilderAccess.Run).DefineDynamicModule("Made");
        Call(module.DefineEnum("Colour", TypeAttributes.Public, typeof(int)).CreateType());
    }

    static void Main(string[] args)
    {
        var sum = Eager(1) + Wide();
        foreach (var set in args)
        {
            if (set == "first") First();
            if (set == "second") Call(typeof(Nullable<>).MakeGenericType(typeof(DateOnly)));
            if (set == "emitted") Emitted();
            for (var i = 0; set == "hot" && i < 100; i++, Thread.Sleep(5)) sum += Precompiled(i);
        }
        Console.WriteLine($"jitted={System.Runtime.JitInfo.GetCompiledMethodCount()} sum={sum}");
    }
}
