// Piles of generated code on either side of the line between a fault and a cache.
// Usage: Verdicts SCENARIO REQUESTS [collect [early]]; most requests take a millisecond.
// With `early`, a collection that nobody waits for comes just before the first request.
//   cache       300 lambdas of one shape, made in the first 300 requests and then reused
//   unbounded   the same cache with a new key in every request                    -> leak
//   kept        one lambda, compiled in every request and kept                     -> leak
//   dropped     one lambda, compiled in every request and dropped                  -> churn
//   assemblies  one assembly that cannot unload in every request                   -> leak
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading;

static class Verdicts
{
    static readonly Dictionary<int, Func<int, int>> Cache = new();

    static void Main(string[] args)
    {
        int requests = int.Parse(args[1]);
        bool collect = args.Length > 2;
        Func<int, int> serve = args[0] switch
        {
            "cache" => request => Cached(request % 300),
            "unbounded" => Cached,
            "kept" => Kept,
            "dropped" => Dropped,
            "assemblies" => Emit,
            _ => throw new ArgumentException(args[0]),
        };
        if (args.Length > 3)
        {
            Add(1).Compile(); // so that the requests take no time to warm up
            GC.Collect();
        }
        long sum = 0;
        for (int request = 0; request < requests; request++)
        {
            sum += serve(request);
            Thread.Sleep(1);
            if (collect && request % 250 == 249) Collect();
        }
        for (int i = 0; collect && i < 3; i++) Collect();
        Console.WriteLine($"sum={sum}");
    }

    static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    static Expression<Func<int, int>> Add(int amount)
    {
        var x = Expression.Parameter(typeof(int), "x");
        return Expression.Lambda<Func<int, int>>(Expression.Add(x, Expression.Constant(1000 + amount)), x);
    }

    static int Cached(int key)
    {
        if (!Cache.TryGetValue(key, out var add))
            Cache[key] = add = Add(key).Compile(); // site: cached
        return add(1);
    }

    static int Kept(int request) => (Cache[request] = Add(0).Compile())(1); // site: kept

    static int Dropped(int request) => Add(0).Compile()(1); // site: dropped

    static int Emit(int request)
    {
        Thread.Sleep(20); // beside a short filling, a slow exit would look like a cache's quiet
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName($"Rule{request}"), AssemblyBuilderAccess.Run); // site: assemblies
        return assembly.DefineDynamicModule("Rule").DefineType("Rule").CreateType().Name.Length;
    }
}
