// Spends its time in generated code, and prints "NAME=MICROSECONDS" for each kind, by its threads' own clocks.
// Usage: Busy SCENARIO MILLISECONDS. With "wait" after those, it prints "ready" and reads a line first.
// The scenario "work" takes millions of steps in place of milliseconds, and prints only their result.
using System;
using System.Collections.Concurrent;
using System.Linq.Expressions;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Linq.Expressions.Expression;

static class Busy
{
    static readonly ConcurrentDictionary<string, long> Spent = new();

    record struct Time(long Seconds, long Nanoseconds);

    [DllImport("libc")] static extern int clock_gettime(int clock, out Time time);

    static long ThreadMicroseconds()
    {
        clock_gettime(3, out var time);
        return time.Seconds * 1_000_000 + time.Nanoseconds / 1000;
    }

    static void Run(string name, Func<long, long> work, double milliseconds)
    {
        long start = ThreadMicroseconds(), now;
        do work(200_000); while ((now = ThreadMicroseconds()) - start < milliseconds * 1000);
        Spent.AddOrUpdate(name, now - start, (_, sum) => sum + now - start);
    }

    static Expression<Func<long, long>> Loop(long factor)
    {
        ParameterExpression count = Parameter(typeof(long)), sum = Variable(typeof(long));
        var end = Label(typeof(long));
        var step = Assign(sum, Add(Multiply(sum, Constant(factor)), PostDecrementAssign(count)));
        return Lambda<Func<long, long>>(Block(new[] { sum }, Expression.Loop(IfThenElse(GreaterThan(count, Constant(0L)), step, Break(end, sum)), end)), count);
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    public static long Plain(long count)
    {
        long sum = 0;
        while (count > 0) sum = sum * 31 + count--;
        // A call gives the method a frame, so that its caller is on the chain.
        return sum + Environment.ProcessorCount + Spent.Count;
    }

    static Func<long, long> Calling()
    {
        var method = new DynamicMethod("Calling", typeof(long), new[] { typeof(long) }, typeof(Busy)); // calling
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Call, typeof(Busy).GetMethod("Plain"));
        il.Emit(OpCodes.Neg);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<long, long>>();
    }

    static void Shares(double milliseconds)
    {
        var heavy = Loop(31).Compile(); // heavy
        var light = Loop(37).Compile(); // light
        Run("heavy", heavy, milliseconds / 2);
        Run("calling", Calling(), milliseconds / 4);
        var late = new Thread(() => Run("light", light, milliseconds / 4));
        late.Start();
        late.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void First(double milliseconds) => Run("first", Loop(31).Compile(), milliseconds); // first

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Second(double milliseconds) => Run("second", Loop(31).Compile(), milliseconds); // second

    // Each method is freed before the next is made, which then gets its address.
    static void Reuse(double milliseconds)
    {
        for (int round = 0; round < 20; round++)
        {
            if (round % 2 == 0) First(milliseconds / 40); else Second(milliseconds * 3 / 40);
            for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        }
    }

    static void Advice(double milliseconds)
    {
        var x = Parameter(typeof(long));
        for (long i = 1; i <= 600; i++)
        {
            Lambda<Func<long, long>>(Add(x, Constant(i)), x).Compile()(1); // repeated
            Expression body = x;
            for (long bits = i; bits > 0; bits /= 2) body = bits % 2 == 0 ? ExclusiveOr(body, x) : Multiply(body, x);
            Lambda<Func<long, long>>(body, x).Compile()(1); // distinct
        }
        Run("heavy", Loop(41).Compile(), milliseconds); // worthwhile
    }

    static void Main(string[] args)
    {
        var earlier = Loop(43).Compile();
        if (args.Length > 2) { Console.WriteLine("ready"); Console.ReadLine(); }
        double milliseconds = double.Parse(args[1]);
        if (args[0] == "shares") Shares(milliseconds);
        if (args[0] == "work") Console.WriteLine(earlier((long)milliseconds * 1_000_000));
        if (args[0] == "reuse") Reuse(milliseconds);
        if (args[0] == "advice") Advice(milliseconds);
        if (args.Length > 2) Run("earlier", earlier, milliseconds / 4);
        foreach (var (name, microseconds) in Spent) Console.WriteLine($"{name}={microseconds}");
    }
}
