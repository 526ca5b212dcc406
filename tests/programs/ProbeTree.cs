// Calls of known number and length, under roots and outside them. Usage: ProbeTree SCENARIO ROUNDS
// With "wait" after those, it warms up, prints "ready", and waits for a line before and after the rounds.
// It prints "NAME=MICROSECONDS" for the time in some methods under a root, by its own clock.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

namespace Tree;

public interface IRule { int Apply(int value); }
abstract class RuleBase : IRule { public abstract int Apply(int value); }
class Doubling : RuleBase { public override int Apply(int value) => Plain.Leaf(value) * 2; }
class Unused : IRule { int IRule.Apply(int value) => value; }

static class Plain
{
    public static long SlowTicks, SelfTicks;
    static IRule rule = new Doubling();
    static int Count { get; set; }

    [DllImport("libc")] static extern int getpid();

    public static int Leaf(int value) => value + 1;

    static void Slow()
    {
        long start = Stopwatch.GetTimestamp();
        Thread.Sleep(3);
        Leaf(1);
        SlowTicks += Stopwatch.GetTimestamp() - start;
    }

    static void Throws() => throw new InvalidOperationException(Leaf(0).ToString());
    static int Down(int depth) => depth == 0 ? 0 : Down(depth - 1) + 1;
    static IEnumerable<int> Numbers() { yield return Leaf(1); yield return Leaf(2); }

    public static int Root(int value)
    {
        long start = Stopwatch.GetTimestamp();
        Thread.Sleep(2);
        SelfTicks += Stopwatch.GetTimestamp() - start;
        Slow();
        try { Throws(); } catch (InvalidOperationException) { }
        Count += Leaf(value) + Leaf(value) + rule.Apply(value) + Down(9) + getpid() % 1;
        return Count + new[] { 1, 2, 3 }.Sum(each => Leaf(each)) + Numbers().Sum();
    }

    public static int Outside() => Leaf(1) + rule.Apply(2) + Down(3);
}

static class Awaiting
{
    public static long SelfTicks;
    static TaskCompletionSource<int> signal;

    static int Leaf(int value) => value + 1;

    static async Task<int> Fetch(int milliseconds)
    {
        Leaf(1);
        await Task.Delay(milliseconds);
        await Task.Yield();
        return Leaf(2);
    }

    static async ValueTask<int> Quick() { await Task.Yield(); return Leaf(3); }
    static async Task Fails() { await Task.Yield(); Leaf(4); throw new InvalidOperationException(); }
    static async Task Stranger() => Leaf(await signal.Task);

    public static async Task Root()
    {
        await Task.WhenAll(Fetch(8), Fetch(8), Fetch(8));
        long start = Stopwatch.GetTimestamp();
        await Task.Delay(5);
        SelfTicks += Stopwatch.GetTimestamp() - start;
        await Quick();
        try { await Fails(); } catch (InvalidOperationException) { }
        // This runs the continuation of a call from outside, on this stack.
        if (signal == null) await Stranger(); else signal.SetResult(Leaf(5));
    }

    public static async Task Round()
    {
        signal = new();
        await Task.WhenAll(Stranger(), Fetch(1), Root(), Quick().AsTask());
    }

    public static async Task Racing() { await Quick(); await Quick(); }

    public static Task Race(int rounds) => Task.WhenAll(Enumerable.Range(0, 8).Select(async worker =>
    {
        for (int i = 0; i < rounds; i++) { if (worker % 2 == 0) await Racing(); else await Quick(); }
    }));
}

static class Deep
{
    static int Down(int depth) => depth == 0 ? 0 : Down(depth - 1) + 1;
    public static int Root(int depth) => Down(depth);
}

static class Program
{
    static void Run(string scenario, int rounds)
    {
        if (scenario == "race") Awaiting.Race(rounds).Wait();
        if (scenario == "deep") new Thread(() => Console.WriteLine($"depth={Deep.Root(rounds)}"), 8 << 20).Start();
        for (int i = 0; i < rounds && scenario == "plain"; i++) { Plain.Root(i); Plain.Outside(); }
        for (int i = 0; i < rounds && scenario == "await"; i++) Awaiting.Round().Wait();
    }

    static void Main(string[] args)
    {
        if (args.Length > 2)
        {
            for (int i = 0; i < 3; i++) { Run(args[0], 40); Thread.Sleep(150); }
            Plain.SlowTicks = Plain.SelfTicks = Awaiting.SelfTicks = 0;
            Console.WriteLine("ready");
            Console.ReadLine();
        }
        Run(args[0], int.Parse(args[1]));
        Console.WriteLine($"slow={Plain.SlowTicks / 1000} self={(Plain.SelfTicks + Awaiting.SelfTicks) / 1000}");
        if (args.Length > 2) Console.ReadLine();
    }
}
