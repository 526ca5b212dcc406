// Methods that get inlined, that cannot be probed, or that come late. See ProbeStage.cs.
using System;
using System.Diagnostics;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

public static class Acts
{
    public static long Call(int threads, int count) => Stage.OnThreads(threads, () =>
    {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += Hot.Caller(i);
        return sum;
    });

    public static int CallOnce(int x) => Hot.Caller(x);

    // The method whose machine code holds the callee.
    public static string Host() { Hot.Caller(-1); return Witness.Frame.GetMethod().Name; }

    // Code with a probe in it is longer before this call.
    public static int Offset() { Hot.Marked(); return Witness.Frame.GetNativeOffset(); }

    public static string Warm()
    {
        while (Host() != "Caller") { Call(1, 100); Thread.Sleep(5); }
        return Host();
    }

    public static int Hash(int count)
    {
        var hash = new HashCode();
        int first = hash.ToHashCode(), same = 1;
        for (int i = 1; i < count; i++) same += hash.ToHashCode() == first ? 1 : 0;
        return same;
    }

    static Func<int, int> lambda;

    static Func<int, int> NewLambda(int addend)
    {
        var x = Expression.Parameter(typeof(int));
        var call = Expression.Call(typeof(Hot).GetMethod("Callee"), x);
        return Expression.Lambda<Func<int, int>>(Expression.Add(call, Expression.Constant(addend)), x).Compile();
    }

    public static string Compile() { (lambda = NewLambda(1))(-1); return Witness.Frame.GetMethod().Name; }
    public static int CallLambda(int count) => Enumerable.Range(0, count).Sum(lambda);

    static volatile bool isRacing;
    static Thread[] racers;
    static long wrong, lambdas;

    static Thread Racer(Func<int, Func<int, int>> make, int calls) => new(() =>
    {
        for (int round = 0; isRacing; round++)
        {
            var call = make(round);
            for (int i = 0; i < calls; i++)
                if (call(i) != i * 2 + round) Interlocked.Increment(ref wrong);
            if (calls > 1 || round % 4 == 0) Thread.Sleep(1);
        }
    });

    public static bool StartRace()
    {
        isRacing = true;
        Func<int, Func<int, int>> compile = round => { Interlocked.Increment(ref lambdas); return NewLambda(round); };
        racers = new[]
        {
            Racer(round => x => Hot.Callee(x) + round, 2000),
            Racer(round => x => Hot.Caller(x) - 1 + round, 2000),
            Racer(compile, 1),
            Racer(compile, 1),
        };
        foreach (var racer in racers) racer.Start();
        return true;
    }

    public static string StopRace()
    {
        isRacing = false;
        foreach (var racer in racers) racer.Join();
        return $"{wrong} {lambdas}";
    }

    public static string Shop()
    {
        var cart = new Store.Orders.Cart();
        cart.Add(1);
        cart.Add("a", 2);
        cart.Add("b", 2);
        return $"{cart.Count}";
    }

    public static int Oddities()
    {
        Odd.Callback callback = Odd.Fine;
        return callback(1) + new Odd.Square().Sides() + (Odd.getpid() == Environment.ProcessId ? 1 : 0);
    }

    static Delegate conjured;

    public static object Emit()
    {
        static void Write(ILGenerator il) { il.Emit(OpCodes.Ldc_I4_7); il.Emit(OpCodes.Ret); }
        var type = AssemblyBuilder.DefineDynamicAssembly(new("Emitted"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Emitted").DefineType("Made.Thing", TypeAttributes.Public);
        Write(type.DefineMethod("Work", MethodAttributes.Public | MethodAttributes.Static, typeof(int), null).GetILGenerator());
        var method = new DynamicMethod("Conjured", typeof(int), null);
        Write(method.GetILGenerator());
        conjured = method.CreateDelegate<Func<int>>();
        return (int)type.CreateType().GetMethod("Work").Invoke(null, null) + (int)conjured.DynamicInvoke();
    }

    static Assembly plugin;

    public static string Load(string path, bool collectible) =>
        (plugin = new AssemblyLoadContext("plugin", collectible).LoadFromAssemblyPath(path)).GetName().Name;

    public static object Work(int count) =>
        plugin.GetType("Plugin.Entry").GetMethod("Work").Invoke(null, new object[] { count });

    [MethodImpl(NoInlining)]
    static WeakReference Release()
    {
        var context = AssemblyLoadContext.GetLoadContext(plugin);
        plugin = null;
        context.Unload();
        return new WeakReference(context, true);
    }

    public static bool Unload()
    {
        var context = Release();
        for (int i = 0; i < 100 && context.IsAlive; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        return !context.IsAlive;
    }

    static int Fill<T>(int count)
    {
        var bag = new Bag<T>();
        for (int i = 0; i < count; i++) bag.Add(default);
        return bag.Count;
    }

    public static int FillPlain(int count) => Fill<int>(count) + Fill<string>(count);

    public static object FillCells(int count) =>
        typeof(Acts).GetMethod("Fill", BindingFlags.NonPublic | BindingFlags.Static)
            .MakeGenericMethod(plugin.GetType("Plugin.Cell")).Invoke(null, new object[] { count });
}

public static class Witness
{
    public static StackFrame Frame;
    [MethodImpl(NoInlining)] public static int Look() { Frame = new StackFrame(1); return 0; }
}

public static class Hot
{
    [MethodImpl(AggressiveInlining)] public static int Callee(int x) => x < 0 ? Witness.Look() + 1 : x * 2;
    [MethodImpl(NoInlining)] public static int Caller(int x) => Callee(x) + 1;
    [MethodImpl(NoInlining | AggressiveOptimization)] public static int Marked() => Witness.Look() + 1;
    public static int Idle(int x) => x;
}

class Bag<T>
{
    T[] items = new T[1];
    public int Count;

    [MethodImpl(NoInlining)]
    public void Add(T item)
    {
        if (Count == items.Length) Array.Resize(ref items, Count * 2);
        items[Count++] = item;
    }
}

static class Odd
{
    public delegate int Callback(int x);
    public abstract class Shape { public abstract int Sides(); }
    public class Square : Shape { public override int Sides() => 4; }
    [DllImport("libc")] public static extern int getpid();
    public static int Fine(int x) => x + 1;
}

namespace Store.Orders
{
    class Cart
    {
        public int Count { get; private set; }
        public void Add(int quantity) => Count += quantity;
        public void Add(string sku, int quantity) => Count += quantity;
        public void Clear() => Count = 0;
    }
}
