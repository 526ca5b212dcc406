// Generates code in each of the ways that optimisation hides from a stack. Every dynamic method is
// named after the line that compiles it, which the C# compiler fills in.
// It says "warm" when its code is optimised, and then makes one round for each line of input.
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;

static class Trees
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Expression<Func<int>> Here([CallerLineNumber] int line = 0) =>
        Expression.Lambda<Func<int>>(Expression.Constant(line), $"line {line}", null);
}

// Called through compiled expressions, as MVC calls a controller.
public class Actions
{
    static readonly Queue<Delegate> Recent = new();

    public object Run(int n) => Trees.Here().Compile()() + n;
    public object Keep(int n) { Recent.Enqueue(Trees.Here().Compile()); return Recent.Dequeue(); }
    public object Describe(int n) => new StringBuilder().Append(Trees.Here().Compile());
    public object Forward(int n) => Environment.ExpandEnvironmentVariables(Helper(n));
    public static object Alone(int n) => new Uri("http://a/" + Trees.Here().Compile()());
    public object Idle(int n) => n;

    static string Helper(int n) => Trees.Here().Compile()() > n ? "more" : "less";
}

interface IStep { int Take(); }
class Walk : IStep { public int Take() => Trees.Here().Compile()(); }
class Jump : IStep { public int Take() => Trees.Here().Compile()() + 1; }

static class Inlined
{
    static readonly Func<Actions, int, object>[] Routes =
        Array.ConvertAll(new[] { "Run", "Keep", "Describe", "Forward", "Alone", "Idle" }, Executor);
    static IStep walk = new Walk(), jump = new Jump();
    static Func<Func<int>> factory = () => Trees.Here().Compile();
    static int sum;

    static Func<Actions, int, object> Executor(string name)
    {
        var target = Expression.Parameter(typeof(Actions));
        var n = Expression.Parameter(typeof(int));
        var method = typeof(Actions).GetMethod(name);
        var call = Expression.Call(method.IsStatic ? null : target, method, n);
        return Expression.Lambda<Func<Actions, int, object>>(call, "executor", new[] { target, n }).Compile();
    }

    static int Small() => Trees.Here().Compile()();
    static int Nested() => Small() + 1;
    static Func<int> Tail() => Trees.Here().Compile();

    static int Either(bool first)
    {
        if (first)
            return Trees.Here().Compile()(); // unsure
        return Trees.Here().Compile()() + 1; // unsure
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Dispatch(int n)
    {
        foreach (var route in Routes) route(new Actions(), n);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Calls(int n)
    {
        Nested();
        Tail();
        walk.Take();
        jump.Take();
        factory();
        Either(n % 2 == 0);
    }

    static int Added() => Trees.Here().Compile()(); // unsure
    static Func<int> AddedTail() => Trees.Here().Compile(); // unsure

    // The optimised code of such statements has no IL offsets at all.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Sums()
    {
        sum += Added();
        sum += AddedTail()();
    }

    // The compiler keeps both trees on the evaluation stack, so the runtime sees one statement.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Joined()
    {
        var first = Trees.Here(Line() + 2);
        var second = Trees.Here(Line() + 2);
        first.Compile(); // joined
        second.Compile(); // joined
    }

    static int Line([CallerLineNumber] int line = 0) => line;

    static void Round(int n)
    {
        Dispatch(n);
        Calls(n);
        Sums();
        Joined();
    }

    // The runtime moves a method up a tier after 30 calls and a pause.
    static void Main(string[] args)
    {
        for (int tier = 0; tier < int.Parse(args[0]); tier++)
        {
            for (int n = 0; n < 35; n++) Round(n);
            for (long before = -1; before != System.Runtime.JitInfo.GetCompiledMethodCount(); Thread.Sleep(250))
                before = System.Runtime.JitInfo.GetCompiledMethodCount();
        }
        Console.WriteLine("warm");
        for (int n = 0; Console.ReadLine() != null; n++)
        {
            Round(n);
            Console.WriteLine("done");
        }
    }
}
