// Starts and warms up in several ways. The first argument names the way.
using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.Logging;

static class Starts
{
    struct Pair<A, B> { }

    static readonly Type[] Parts = typeof(int).Assembly.GetExportedTypes()
        .Where(type => type.IsEnum && !type.ContainsGenericParameters).ToArray();
    static int made;

    public static int Work<T>(int count)
    {
        var sum = 0;
        for (var i = 0; i < count; i++)
            sum += new T[i].Length + $"{i} of {count}".Length;
        return sum;
    }

    static Func<int, int> NewMethod()
    {
        var type = typeof(int);
        for (var rest = ++made; rest > 0; rest /= Parts.Length)
            type = typeof(Pair<,>).MakeGenericType(type, Parts[rest % Parts.Length]);
        return typeof(Starts).GetMethod("Work").MakeGenericMethod(type).CreateDelegate<Func<int, int>>();
    }

    static void Compile(int ms)
    {
        var until = JitInfo.GetCompilationTime(currentThread: true) + TimeSpan.FromMilliseconds(ms);
        while (JitInfo.GetCompilationTime(currentThread: true) < until)
            NewMethod()(1);
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static void Before() { }
    [MethodImpl(MethodImplOptions.NoInlining)] static void After() { }

    // It waits in the middle of its start, as for a database, and works on once it is ready.
    static void Hosted()
    {
        var builder = WebApplication.CreateSlimBuilder();
        builder.Logging.ClearProviders();
        builder.WebHost.UseUrls("http://127.0.0.1:0");
        var app = builder.Build();
        Thread.Sleep(700);
        Compile(700);
        Before();
        app.StartAsync().Wait();
        After();
        Compile(100);
    }

    static void Paused(int startMs, int laterMs)
    {
        Compile(startMs);
        Before();
        Thread.Sleep(700);
        After();
        Compile(laterMs);
    }

    static void Warm(bool settles)
    {
        var methods = Enumerable.Range(0, 300).Select(_ => NewMethod()).ToArray();
        Console.WriteLine("ready");
        Console.ReadLine();
        TimeSpan InBackground() => JitInfo.GetCompilationTime() - JitInfo.GetCompilationTime(currentThread: true);
        for (var before = InBackground(); InBackground() - before < TimeSpan.FromMilliseconds(150); Thread.Sleep(5))
            foreach (var method in methods)
                method(1);
        if (settles)
            Console.ReadLine();
    }

    static void Proxies()
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Proxies"), AssemblyBuilderAccess.Run);
        var module = assembly.DefineDynamicModule("Proxies");
        var (before, types) = (Process.GetCurrentProcess().TotalProcessorTime, 0);
        TimeSpan Spent() => Process.GetCurrentProcess().TotalProcessorTime - before;
        while (Spent().TotalMilliseconds < 700)
        {
            var proxy = module.DefineType($"Proxy{types++}", TypeAttributes.Public);
            for (var i = 0; i < 150; i++)
                module.DefineType($"Call{types++}", TypeAttributes.Public, typeof(EventArgs)).CreateType(); // site: types
            Activator.CreateInstance(proxy.CreateType());
        }
        Console.WriteLine($"types={types} ms={(int)Spent().TotalMilliseconds}");
    }

    static void Main(string[] args)
    {
        if (args.Contains("multicore")) ProfileOptimization.SetProfileRoot(AppContext.BaseDirectory);
        if (args[0] == "hosted") Hosted();
        if (args[0] == "paused") Paused(int.Parse(args[1]), int.Parse(args[2]));
        if (args[0] == "asked") { Console.WriteLine("ready"); Console.ReadLine(); Compile(700); }
        if (args[0] == "warm") Warm(args.Contains("settles"));
        if (args[0] == "proxies") Proxies();
    }
}
