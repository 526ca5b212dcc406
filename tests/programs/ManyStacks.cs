// Makes N dynamic methods and keeps them, each under a stack of its own: the bits of its number
// choose between two calls at each level.
// Usage: ManyStacks N, where N is at most 65,536
using System;
using System.Collections.Generic;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

static class ManyStacks
{
    const int Levels = 16;
    static readonly List<Func<int>> Kept = new();

    static void Make(int number)
    {
        var method = new DynamicMethod("leaf", typeof(int), null);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, number);
        il.Emit(OpCodes.Ret);
        Kept.Add(method.CreateDelegate<Func<int>>());
        Kept[^1]();
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Descend(int number, int level)
    {
        if (level == Levels)
            Make(number);
        else if ((number >> level & 1) == 0)
            Descend(number, level + 1);
        else
            Descend(number, level + 1);
    }

    static void Main(string[] args)
    {
        for (int number = int.Parse(args[0]); number-- > 0;) Descend(number, 0);
        Console.WriteLine($"kept={Kept.Count}");
    }
}
