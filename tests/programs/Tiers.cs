// Drives methods through every tier. It ends when the runtime's perf map shows that Hot and a
// precompiled method have reached the last one.
using System;
using System.IO;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Tiers
{
    [DllImport("libc")] static extern int gettid();

    [MethodImpl(NoInlining)] static int Cold() => 1;
    [MethodImpl(NoInlining)] static int Hot(object o) => o is string s ? s.Length : o.GetHashCode();
    [MethodImpl(NoInlining | AggressiveOptimization)] static int Aggressive() => 2;
    [MethodImpl(NoInlining | NoOptimization)] static int Unoptimized() => 3;

    [MethodImpl(NoInlining)]
    static long Loop()
    {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) sum += i;
        return sum;
    }

    static void Main()
    {
        Console.WriteLine($"main={gettid()} sum={Cold() + Aggressive() + Unoptimized() + Loop()}");
        string folder = Environment.GetEnvironmentVariable("DOTNET_PerfMapJitDumpPath");
        string map = $"{folder}/perf-{Environment.ProcessId}.map";
        do
        {
            for (int i = 0; i < 100; i++) Hot(new Version(1, i).CompareTo(new Version(1, 50)));
            Thread.Sleep(150);
        } while (!IsPromoted(map, "Tiers::Hot(") || !IsPromoted(map, "Version::CompareTo("));

        // Promotions that polling set off should end before the runtime's events do.
        for (long before = 0; before != (before = JitInfo.GetCompiledMethodCount());) Thread.Sleep(250);
    }

    static bool IsPromoted(string map, string method) =>
        File.ReadAllLines(map).Any(line => line.Contains(method) && line.EndsWith("[OptimizedTier1]"));
}
