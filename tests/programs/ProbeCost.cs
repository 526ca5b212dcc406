// The benchmark's target for probes. Each method of Probed has a twin in Twin that is never probed.
// It answers each line of input with one line:
//   settle               as `calls`, once the JIT has nothing left to do
//   WHAT THREADS ROUNDS  for each round, nanoseconds per call of the subject and then of its twin;
//                        WHAT is small, inliner, or clocked (small, with two clock reads for the twin)
//   calls                how often Probed.Small and Probed.Inlined have each been called
using System;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Probed
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Small(int x) => x * 31 + 7;

    public static int Inlined(int x) => x * 31 + 7;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Inliner(int x) => Inlined(x) ^ 5;

    // It is never called, so a tree under it has Small as a callee that only runs outside the root.
    public static int Root(int x) => Small(x);
}

static class Twin
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Small(int x) => x * 31 + 7;

    public static int Inlined(int x) => x * 31 + 7;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Inliner(int x) => Inlined(x) ^ 5;
}

static unsafe class Program
{
    const int Batch = 20_000; // short enough that few batches are interrupted
    const int ClockMonotonic = 1;
    static readonly TimeSpan Quiet = TimeSpan.FromSeconds(1);
    static readonly delegate* unmanaged[SuppressGCTransition]<int, long*, int> ClockGetTime =
        (delegate* unmanaged[SuppressGCTransition]<int, long*, int>)
            NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "clock_gettime");

    static long smallCalls, inlinedCalls;

    // Each value type gets its own copy of the loop: a processor favours one target of a shared
    // call site. The loop itself is outside tiering.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static double Time<TCopy>(delegate*<int, int> method, int calls) where TCopy : struct
    {
        long start = Stopwatch.GetTimestamp();
        for (int i = 0; i < calls; i++)
            method(i);
        return Stopwatch.GetElapsedTime(start).TotalNanoseconds / calls;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static double TimeClock(int calls)
    {
        long* time = stackalloc long[2];
        var read = ClockGetTime;
        long start = Stopwatch.GetTimestamp();
        for (int i = 0; i < calls; i++)
            read(ClockMonotonic, time);
        return Stopwatch.GetElapsedTime(start).TotalNanoseconds / calls;
    }

    static double Time(string what, bool twin, int calls)
    {
        switch (what, twin)
        {
            case ("small" or "clocked", false):
                Interlocked.Add(ref smallCalls, calls);
                return Time<byte>(&Probed.Small, calls);
            case ("inliner", false):
                Interlocked.Add(ref inlinedCalls, calls);
                return Time<short>(&Probed.Inliner, calls);
            case ("small", true):
                return Time<int>(&Twin.Small, calls);
            case ("inliner", true):
                return Time<long>(&Twin.Inliner, calls);
            case ("clocked", true):
                return Time("small", true, calls) + 2 * TimeClock(calls);
            default:
                throw new ArgumentException(what);
        }
    }

    // A method that is called all the time and is still due a better tier gets it within the
    // runtime's tiering delay, a tenth of Quiet.
    static void Settle()
    {
        var quiet = Stopwatch.StartNew();
        for (long compiled = -1; quiet.Elapsed < Quiet; Thread.Sleep(5))
        {
            foreach (string what in new[] { "small", "inliner" })
            {
                Time(what, false, 1000);
                Time(what, true, 1000);
            }
            if (compiled != (compiled = JitInfo.GetCompiledMethodCount()))
                quiet.Restart();
        }
    }

    // The threads start each batch together, and the slowest one counts.
    static double[] Measure(string what, int threadCount, int rounds)
    {
        var times = new double[threadCount][];
        using var barrier = new Barrier(threadCount);
        Thread[] threads = Enumerable.Range(0, threadCount).Select(index => new Thread(() =>
        {
            times[index] = new double[2 * rounds];
            for (int turn = 0; turn < 2 * rounds; turn++)
            {
                int slot = turn ^ (turn / 2 % 2); // the twins take turns to go first
                barrier.SignalAndWait();
                times[index][slot] = Time(what, slot % 2 == 1, Batch);
            }
        })).ToArray();
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        return Enumerable.Range(0, 2 * rounds).Select(slot => times.Max(own => own[slot])).ToArray();
    }

    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        while (Console.ReadLine()?.Split() is string[] words)
        {
            if (words[0] == "settle")
                Settle();
            Console.WriteLine(words.Length == 1
                ? $"{smallCalls} {inlinedCalls}"
                : string.Join(' ', Measure(words[0], int.Parse(words[1]), int.Parse(words[2]))));
        }
    }
}
