// A process with many compiled methods: "Large ORDINARY DYNAMIC". It prints "ready", and from then on
// makes first calls every few milliseconds. Each line of input gets the longest of them since the
// last line, in microseconds.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq.Expressions;
using System.Reflection;
using System.Threading;

static class Large
{
    static readonly Type[] enums = Array.FindAll(typeof(int).Assembly.GetExportedTypes(), type => type.IsEnum && !type.IsGenericType);
    static readonly MethodInfo generic = typeof(Large).GetMethod(nameof(Describe));
    static readonly List<Func<int, int>> kept = new();
    static int compiled;
    static long longest;

    // A rundown spends its time on names, which are long in real programs.
    public static int Describe<T, U, V>(List<string> names, int count) => names == null ? count : names.Count + count;

    static void CompileOrdinary()
    {
        int n = enums.Length, i = compiled++;
        generic.MakeGenericMethod(enums[i % n], enums[i / n % n], enums[i / n / n % n]).CreateDelegate<Func<List<string>, int, int>>()(null, 1);
    }

    static Func<int, int> CompileDynamic() => ((Expression<Func<int, int>>)(x => x + 1)).Compile();

    static void KeepCalling()
    {
        for (;; Thread.Sleep(5))
        {
            long start = Stopwatch.GetTimestamp();
            // The two kinds of method wait for different locks of the runtime.
            CompileOrdinary();
            CompileDynamic()(1);
            long took = (long)Stopwatch.GetElapsedTime(start).TotalMicroseconds;
            if (took > Interlocked.Read(ref longest))
                Interlocked.Exchange(ref longest, took);
        }
    }

    static void Main(string[] args)
    {
        for (int i = 0; i < int.Parse(args[0]); i++) CompileOrdinary();
        for (int i = 0; i < int.Parse(args[1]); i++) kept.Add(CompileDynamic());
        GC.Collect();
        new Thread(KeepCalling) { IsBackground = true }.Start();
        Console.WriteLine("ready");
        while (Console.ReadLine() != null)
            Console.WriteLine(Interlocked.Exchange(ref longest, 0));
    }
}
