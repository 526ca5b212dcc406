// Programs that a rule about counts alone would misjudge. Usage: Judged SCENARIO [SECONDS]
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;
using System.Threading;

public class Reading
{
    public int A { get; set; }
    public string B { get; set; }
    public double C { get; set; }
    public DayOfWeek D { get; set; }
    public long E { get; set; }
    public bool F { get; set; }
    public Guid G { get; set; }
    public DateTime H { get; set; }

    public static int Formula() => 42;
}

class Connection
{
    public static readonly ManualResetEventSlim Closed = new();

    ~Connection() => Closed.Wait();
}

static class Judged
{
    delegate int Callback(int value);

    static readonly List<object> Kept = new();
    static readonly ConcurrentDictionary<int, Func<string>> Templates = new();
    static readonly JsonSerializerOptions SharedOptions = new();
    static readonly Expression<Func<int, int>> Increment = x => x + 1;
    static readonly Random Random = new(1);
    static double seconds;

    static void Repeat(int pauseMs, Action<int> step)
    {
        var number = 0;
        for (var end = DateTime.UtcNow.AddSeconds(seconds); DateTime.UtcNow < end; Thread.Sleep(pauseMs))
            step(number++);
    }

    static void FewHeavy()
    {
        var image = File.ReadAllBytes(typeof(Reading).Assembly.Location);
        Array.Resize(ref image, 5_000_000);
        for (var i = 0; i < 15; i++, Thread.Sleep(40))
        {
            var assembly = Assembly.Load(image); // site: few-heavy
            assembly.GetType("Reading").GetMethod("Formula").Invoke(null, null);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void UsePlugin(int number, bool shares)
    {
        var context = new AssemblyLoadContext($"plugin-{number}", isCollectible: true);
        var plugin = context.LoadFromAssemblyPath(typeof(Reading).Assembly.Location); // site: plugins
        var reading = Activator.CreateInstance(plugin.GetType("Reading"));
        if (shares)
            JsonSerializer.Serialize(reading, reading.GetType(), SharedOptions);
        // On .NET 8 this cache is a second holder, until an entry is a second old.
        typeof(JsonSerializer).Assembly.GetType("System.Text.Json.Serialization.Metadata.ReflectionEmitCachingMemberAccessor")
            .GetMethod("Clear", BindingFlags.Public | BindingFlags.Static)?.Invoke(null, null);
        context.Unload();
    }

    static void Plugins(bool shares)
    {
        for (var i = 0; i < 3; i++, Thread.Sleep(100))
            UsePlugin(i, shares);
        for (var i = 0; i < 10; i++, Thread.Sleep(100))
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    static TypeBuilder WithMethod(TypeBuilder type, int number)
    {
        var il = type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, typeof(int), null).GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, number);
        il.Emit(OpCodes.Ret);
        return type;
    }

    static void EmitAssembly(int number)
    {
        var name = new AssemblyName($"Index{number}");
        var assembly = AssemblyBuilder.DefineDynamicAssembly(name, AssemblyBuilderAccess.RunAndCollect); // site: mappings
        var type = WithMethod(assembly.DefineDynamicModule("m").DefineType("Map", TypeAttributes.Public), number);
        var run = type.CreateType().GetMethod("Run").CreateDelegate<Func<int>>();
        Kept.Add(run);
        run();
    }

    static void Mappings()
    {
        Repeat(1, EmitAssembly);
        Console.WriteLine($"assemblies={Kept.Count} mappings={File.ReadLines("/proc/self/maps").Count()}");
    }

    static readonly Lazy<ModuleBuilder> Module = new(() =>
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Rows"), AssemblyBuilderAccess.Run).DefineDynamicModule("m"));

    // No method of these is ever compiled.
    static void EmitType(ModuleBuilder module, int number) =>
        module.DefineType($"Row{number}", TypeAttributes.Public).CreateType(); // site: types

    static void Thunks(int number)
    {
        for (var i = 0; i < 1000; i++)
        {
            var offset = number + i;
            Callback callback = value => value + offset;
            GCHandle.Alloc(callback);
            Marshal.GetFunctionPointerForDelegate(callback);
        }
    }

    static void Tenants()
    {
        for (var i = 0; i < 250; i++, Thread.Sleep(12))
            Templates.GetOrAdd(Random.Next(100), t => Expression.Lambda<Func<string>>(Expression.Constant($"Tenant {t}")).Compile())();
    }

    static void Bounded()
    {
        var ring = new object[2000];
        void Add(int number) => ring[number % ring.Length] = Increment.Compile(); // site: bounded
        for (var i = 0; i < ring.Length; i++)
            Add(i);
        Console.WriteLine("ready");
        Repeat(10, Add);
    }

    static void Leak(int _) => Kept.Add(Increment.Compile()); // site: leak

    static void AlreadyLeaked()
    {
        for (var i = 0; i < 3000; i++)
            Leak(i);
        Console.WriteLine("ready");
        Repeat(300, Leak);
    }

    static void Regexes()
    {
        string Word() => new(Enumerable.Range(0, Random.Next(3, 9)).Select(_ => (char)('a' + Random.Next(26))).ToArray());
        string[] parts = { @"\d+", @"(\w+)", @"[ /]", @"(?:\.\d+)?", @".*?", @"\s*", @"([^;]+);" };
        var rules = new Regex[500];
        for (var i = 0; i < rules.Length; i++)
        {
            var pattern = string.Concat(Enumerable.Range(0, 3).Select(_ => parts[Random.Next(parts.Length)] + Word()));
            rules[i] = new Regex(pattern, RegexOptions.Compiled); // site: regexes
        }
        Console.WriteLine(rules.Count(rule => rule.IsMatch($"agent 1.0 (a system; an engine) product/12.3 {Word()}")));
    }

    static void Distinct(int number)
    {
        var x = Expression.Parameter(typeof(int));
        Expression body = x;
        ExpressionType[] operators = { ExpressionType.Add, ExpressionType.Multiply, ExpressionType.ExclusiveOr };
        for (var i = 0; i < 10; i++)
            body = Expression.MakeBinary(operators[Random.Next(operators.Length)], body, x);
        Expression.Lambda<Func<int, int>>(body, x).Compile()(number); // site: distinct
    }

    static void Churn(int number) => Increment.Compile()(number); // site: churn

    static void Json(int _)
    {
        var options = new JsonSerializerOptions { Converters = { new JsonStringEnumConverter() } };
        JsonSerializer.Serialize(new Reading(), options); // site: json
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void DropConnection() => _ = new Connection();

    static void Stuck()
    {
        DropConnection();
        GC.Collect();
        Repeat(5, Churn);
        Connection.Closed.Set();
    }

    static void Late(Action<int> step)
    {
        Thread.Sleep(TimeSpan.FromSeconds(seconds));
        Repeat(10, step);
    }

    static void Main(string[] args)
    {
        seconds = args.Length > 1 ? double.Parse(args[1]) : 0;
        Action scenario = args[0] switch
        {
            "few-heavy" => FewHeavy,
            "plugins" => () => Plugins(shares: true),
            "sound-plugins" => () => Plugins(shares: false),
            "mappings" => Mappings,
            "types" => () => { var module = Module.Value; Repeat(2, number => EmitType(module, number)); },
            "thunks" => () => Repeat(8, Thunks),
            "tenants" => Tenants,
            "bounded" => Bounded,
            "already-leaked" => AlreadyLeaked,
            "regexes" => Regexes,
            "distinct" => () => Repeat(2, Distinct),
            "late-churn" => () => Late(Churn),
            "late-leak" => () => Late(Leak),
            "json" => () => Repeat(1, Json),
            "stuck" => Stuck,
            _ => throw new ArgumentException(args[0]),
        };
        scenario();
    }
}
