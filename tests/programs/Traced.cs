// A leak, and churn on four threads. Usage: Traced CHURNED_PER_THREAD
using System;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;
using System.Threading;

static class Traced
{
    static readonly List<Func<int>> Kept = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Leak(int number)
    {
        var made = Expression.Lambda<Func<int>>(Expression.Constant(number)).Compile(); // site: leak
        Kept.Add(made);
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static int Churn()
    {
        var made = Expression.Lambda<Func<int>>(Expression.Constant(1)).Compile(); // site: churn
        return made();
    }

    static void Main(string[] args)
    {
        for (var round = 0; round < 10; round++)
        {
            var threads = Enumerable.Range(0, 4).Select(_ => new Thread(() =>
            {
                for (var i = 0; i < int.Parse(args[0]) / 10; i++) Churn();
            })).ToList();
            threads.ForEach(thread => thread.Start());
            for (var i = 0; i < 200; i++) Leak(i);
            threads.ForEach(thread => thread.Join());
            Collect();
        }
        for (var i = 0; i < 4; i++) Collect();
    }

    static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Thread.Sleep(20);
    }
}
