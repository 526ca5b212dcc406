// Keeps ever more dynamic methods alive, and prints the process's memory at the given counts.
// Usage: Hoard COUNT...
// Right answer: as many live methods as the last count, each with a body of its own.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

static class Hoard
{
    [StructLayout(LayoutKind.Sequential)]
    struct MallocInfo { public long Arena, A, B, C, Mapped, D, E, InUse, F, G; }

    [DllImport("libc", EntryPoint = "mallinfo2")]
    static extern MallocInfo Malloc();

    static void Main(string[] args)
    {
        var kept = new List<Func<int>>(int.Parse(args[^1]));
        foreach (int count in args.Select(int.Parse))
        {
            while (kept.Count < count) kept.Add(Constant(kept.Count));
            Measure(count);
        }
        GC.KeepAlive(kept);
    }

    static Func<int> Constant(int value)
    {
        var method = new DynamicMethod($"Constant{value}", typeof(int), Type.EmptyTypes);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, value);
        il.Emit(OpCodes.Ret);
        var function = method.CreateDelegate<Func<int>>();
        return function() == value ? function : throw new InvalidOperationException();
    }

    static void Measure(int live)
    {
        // An aggressive collection gives back the free managed pages, which differ from run to run.
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect(2, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        var heap = Malloc();
        string line = File.ReadLines("/proc/self/status").First(each => each.StartsWith("RssAnon:", StringComparison.Ordinal));
        long resident = 1024 * long.Parse(line["RssAnon:".Length..^"kB".Length]);
        Console.WriteLine($"{live} {heap.InUse + heap.Mapped} {resident}");
    }
}
