// Each argument is a step, such as "rules=5", and is done that many times. "rules", "leak" and
// "hostile" each make and keep a dynamic method at a site of their own; "sum" gets hot, and
// "invoke" calls through reflection.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;

static class Changes
{
    static readonly List<Func<int>> Kept = new();
    static readonly MethodInfo GetHashCodeMethod = typeof(object).GetMethod("GetHashCode");

    static void Keep(DynamicMethod method, int value)
    {
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, value);
        il.Emit(OpCodes.Ret);
        Kept.Add(method.CreateDelegate<Func<int>>());
        Kept[^1]();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Rule(int value) => Keep(new DynamicMethod("Rule", typeof(int), null), value);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Leak() => Keep(new DynamicMethod("Leak", typeof(int), null), 1);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void NameThatATestOverwritesWithMarkupInTheBuiltDll() =>
        Keep(new DynamicMethod("Hostile", typeof(int), null), 1);

    // More sites

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Sum(int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += i;
        return sum;
    }

    static void Main(string[] args)
    {
        foreach (string step in args)
        {
            string[] words = step.Split('=');
            for (int i = 0; i < int.Parse(words[1]); i++)
            {
                if (words[0] == "rules") Rule(i);
                if (words[0] == "leak") Leak();
                if (words[0] == "hostile") NameThatATestOverwritesWithMarkupInTheBuiltDll();
                if (words[0] == "sum") { Sum(i * 5000); Thread.Sleep(i == 0 ? 0 : 5); }
                if (words[0] == "invoke") GetHashCodeMethod.Invoke(step, null);
                // More steps
            }
        }
        for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
    }
}
