// Traps for the matching of dynamic methods to their creators. Each method returns the number of
// the line that constructed it, so its IL tells the true answer.
//   crossed N   two threads each make N methods of one name; four others compile them, shuffled
//   lines N     Maker.Both has two creating lines, and is called N times, so that it gets hot
//   waiting N   Left's method waits, hashed by the program, while N others and then Right's are made
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Maker
{
    [MethodImpl(NoInlining)]
    public static DynamicMethod Left() => Fill(new DynamicMethod("same", typeof(int), null));

    [MethodImpl(NoInlining)]
    public static DynamicMethod Right() => Fill(new DynamicMethod("same", typeof(int), null));

    [MethodImpl(NoInlining)]
    public static long Both()
    {
        var first = Fill(new DynamicMethod("same", typeof(int), null));
        var second = Fill(new DynamicMethod("same", typeof(int), null));
        return Creators.Call(second) + Creators.Call(first);
    }

    [MethodImpl(NoInlining)]
    static DynamicMethod Fill(DynamicMethod method, [CallerLineNumber] int line = 0)
    {
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, 1000 + line); // large, so that it keeps its four-byte form
        il.Emit(OpCodes.Ret);
        return method;
    }
}

static class Creators
{
    [MethodImpl(NoInlining)]
    public static int Call(DynamicMethod method) => method.CreateDelegate<Func<int>>()();

    static void Main(string[] args)
    {
        int count = int.Parse(args[1]);
        Console.WriteLine($"sum={(args[0] == "crossed" ? Crossed(count) : args[0] == "lines" ? Lines(count) : Waiting(count))}");
    }

    static long Waiting(int count)
    {
        var left = new HashSet<DynamicMethod> { Maker.Left() };
        for (int i = 0; i < count; i++) _ = new DynamicMethod($"unused{i}", typeof(int), null);
        var right = Maker.Right();
        return Call(left.Single()) + Call(right);
    }

    static long Crossed(int count)
    {
        var made = new ConcurrentBag<DynamicMethod>();
        RunAll(new Func<DynamicMethod>[] { Maker.Left, Maker.Right }.Select(make => (Action)(() =>
        {
            for (int i = 0; i < count; i++) made.Add(make());
        })));
        GC.Collect(); // moves the methods between their creation and their first use

        var shuffled = made.ToArray();
        new Random(Seed: 1).Shuffle(shuffled);
        var queue = new ConcurrentQueue<DynamicMethod>(shuffled);
        long sum = 0;
        RunAll(Enumerable.Repeat(() =>
        {
            while (queue.TryDequeue(out var method)) Interlocked.Add(ref sum, Call(method));
        }, 4));
        return sum;
    }

    static long Lines(int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++)
        {
            sum += Maker.Both();
            if (i % 40 == 39 && i < 200) AwaitBackgroundJit();
        }
        return sum;
    }

    static void AwaitBackgroundJit()
    {
        long before;
        do
        {
            before = JitInfo.GetCompiledMethodCount();
            Thread.Sleep(60);
        } while (JitInfo.GetCompiledMethodCount() != before);
    }

    static void RunAll(IEnumerable<Action> actions)
    {
        var threads = actions.Select(action => new Thread(() => action())).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }
}
