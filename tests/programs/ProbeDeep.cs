// Recursions that fill most of a stack, or that fit only thanks to tail calls. See ProbeStage.cs.
using System;
using System.Runtime.CompilerServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

public static class Acts
{
    const int StackBytes = 8 << 20;

    static long OnOwnStack(Func<long> work)
    {
        long result = 0;
        var thread = new Thread(() => result = work(), StackBytes);
        thread.Start();
        thread.Join();
        return result;
    }

    static Func<long> Recursion(string shape, int depth)
    {
        Node chain = new Last();
        for (int i = 0; i < depth && shape is ("Direct" or "Virtual"); i++) chain = new Link { Next = chain };
        return shape switch
        {
            "Direct" => () => Deep.Direct(chain) - 1,
            "Plain" => () => Deep.Plain(depth),
            "Generic" => () => Deep.Generic(depth, "text"),
            "Mutual" => () => Deep.Ping(depth),
            "Apart" => () => Deep.Left(depth),
            "Virtual" => () => chain.Virtual(),
            "Delegate" => () => Deep.Delegate(depth),
            "Leafy" => () => Deep.Leafy(depth),
            "Tail" => () => Deep.Tail(depth, 0),
            "MutualTail" => () => Deep.Tick(depth, 0),
            "TailToLeaf" => () => Deep.TailToLeaf(depth, 0),
            _ => throw new ArgumentException(shape),
        };
    }

    // Returns the depth.
    public static long Run(string shape, int depth) => OnOwnStack(Recursion(shape, depth));

    // The bytes of stack that 1,000 levels take with the code that the methods have now.
    public static long Measure(string shape) => Deepest(shape, 1000) - Deepest(shape, 2000);

    static long Deepest(string shape, int depth) => OnOwnStack(() =>
    {
        long top = Deep.Here();
        Recursion(shape, depth)();
        return Deep.Bottom - top;
    });

    // The depth at which that code fills so much of the stack.
    public static long Filling(string shape, int percent) =>
        Measure(shape) is > 0 and long bytes ? StackBytes / 100L * percent * 1000 / bytes : 5_000_000;

    // Runs it until tier 1 has replaced its calls by jumps.
    public static bool Warm(string shape)
    {
        // Any method on the way may change tier in the middle of a measurement, so a second 0 is not sure.
        for (int i = 0; i < 1000; i++, Thread.Sleep(20))
            if (Measure(shape) == 0) return true;
        return false;
    }
}

abstract class Node
{
    public Node Next;
    public abstract long Virtual();
}

class Link : Node { public override long Virtual() => Next.Virtual() + 1; }
class Last : Node { public override long Virtual() => Deep.End(); }

static unsafe class Deep
{
    public static long Bottom;
    static readonly Func<int, long> self = Delegate;

    [MethodImpl(NoInlining | NoOptimization)] public static long Here() { int local = 0; return (long)&local; }
    [MethodImpl(NoInlining)] public static long End(long sum = 0) { Bottom = Here(); return sum; }
    [MethodImpl(AggressiveInlining)] public static int Leaf(int n) => n > 0 ? 1 : 0;

    public static long Direct(Node node) => node == null ? End() : Direct(node.Next) + 1;
    public static long Plain(int n) => n == 0 ? End() : Plain(n - 1) + 1;
    public static long Generic<T>(int n, T item) => n == 0 ? End() : Generic(n - 1, item) + 1;
    public static long Ping(int n) => n == 0 ? End() : Pong(n - 1) + 1;
    [MethodImpl(AggressiveInlining)] public static long Pong(int n) => n == 0 ? End() : Ping(n - 1) + 1;
    [MethodImpl(NoInlining)] public static long Left(int n) => n == 0 ? End() : Right(n - 1) + 1;
    [MethodImpl(NoInlining)] public static long Right(int n) => n == 0 ? End() : Left(n - 1) + 1;
    public static long Delegate(int n) => n == 0 ? End() : self(n - 1) + 1;
    public static long Leafy(int n) => n == 0 ? End() : Leafy(n - Leaf(n)) + 1;

    public static long Tail(int n, long sum) => n == 0 ? End(sum) : Tail(n - 1, sum + 1);
    public static long Tick(int n, long sum) => n == 0 ? End(sum) : Tock(n - 1, sum + 1);
    public static long Tock(int n, long sum) => n == 0 ? End(sum) : Tick(n - 1, sum + 1);
    public static long TailToLeaf(int n, long sum) => n == 0 ? End(sum + Leaf(n)) : TailToLeaf(n - 1, sum + 1);
}
