// A web service that keeps itself busy, and times its requests and first calls. See ProbeStage.cs.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Net.Http;
using System.Reflection.Emit;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;

public static class Acts
{
    static readonly ConcurrentDictionary<int, string> names = new();
    static long requests, wrong, longestRequest, longestFirstCall;

    static void Note(ref long longest, long start) =>
        longest = Math.Max(longest, (long)Stopwatch.GetElapsedTime(start).TotalMilliseconds);

    // A large service has thousands of generic instantiations, which the runtime searches for each
    // generic method that is probed.
    static void Instantiate(int count)
    {
        Type[] types = typeof(object).Assembly.GetExportedTypes().Where(type => type.IsEnum).ToArray();
        for (int i = 0; i < count; i++)
            Activator.CreateInstance(typeof(List<>).MakeGenericType(
                typeof(ValueTuple<,>).MakeGenericType(types[i % types.Length], types[i / types.Length])));
    }

    public static bool Start(int instantiations)
    {
        Instantiate(instantiations);
        var builder = WebApplication.CreateBuilder();
        builder.Logging.ClearProviders();
        builder.WebHost.UseUrls("http://127.0.0.1:0");
        var app = builder.Build();
        app.MapGet("/{id}", (int id) => Enumerable.Range(id, 20)
            .GroupBy(n => n % 3).ToDictionary(g => names.GetOrAdd(g.Key, k => $"k{k}"), g => g.Sum()));
        app.Start();
        var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new(app.Urls.Single()) };
        for (int i = 0; i < 2; i++) Task.Run(() => Request(client));
        new Thread(MakeFirstCalls) { IsBackground = true }.Start();
        return true;
    }

    static async Task Request(HttpClient client)
    {
        for (;; await Task.Delay(1))
        {
            long start = Stopwatch.GetTimestamp();
            if (await client.GetStringAsync("/3") != "{\"k0\":84,\"k1\":91,\"k2\":75}") wrong++;
            Note(ref longestRequest, start);
            Interlocked.Increment(ref requests);
        }
    }

    static void MakeFirstCalls()
    {
        for (;; Thread.Sleep(10))
        {
            var method = new DynamicMethod("Fresh", typeof(int), null);
            method.GetILGenerator().Emit(OpCodes.Ldc_I4_7);
            method.GetILGenerator().Emit(OpCodes.Ret);
            long start = Stopwatch.GetTimestamp();
            if (method.CreateDelegate<Func<int>>()() != 7) wrong++;
            Note(ref longestFirstCall, start);
        }
    }

    // Nothing else here calls this precompiled method.
    public static int Idle() => ((System.Collections.BitArray)new System.Collections.BitArray(8).Clone()).Length;

    // Requests and wrong answers so far, then the longest request and first call since the last time, in ms.
    public static string Figures() =>
        $"{requests} {wrong} {Interlocked.Exchange(ref longestRequest, 0)} {Interlocked.Exchange(ref longestFirstCall, 0)}";
}
