// Methods that generated code and a running loop have inlined, and methods that nothing can inline.
// See ProbeStage.cs.
using System;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

public static class Acts
{
    static Func<int, object>[] compiled;

    static Func<int, object> CallOf(MethodInfo method)
    {
        var x = Expression.Parameter(typeof(int));
        return Expression.Lambda<Func<int, object>>(Expression.Convert(Expression.Call(method, x), typeof(object)), x).Compile();
    }

    public static int Compile() =>
        (compiled = typeof(Called).GetMethods(BindingFlags.Public | BindingFlags.Static).Select(CallOf).ToArray()).Length;

    public static int CallCompiled(int count)
    {
        for (int i = 0; i < count; i++)
            foreach (var call in compiled) (call(i) as Task)?.Wait();
        return count;
    }

    public static int CallPlain(int count) => Enumerable.Range(0, count).Sum(Request);
    [MethodImpl(NoInlining)] static int Request(int x) => Plain.Outer(x);

    public static int CallMiddle(int count) => Enumerable.Range(0, count).Sum(Deeper.Middle);

    static Func<int, int> emitted;

    public static bool Emit()
    {
        var type = AssemblyBuilder.DefineDynamicAssembly(new("Emitted"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Emitted").DefineType("Proxy", TypeAttributes.Public);
        var il = type.DefineMethod("Call", MethodAttributes.Public | MethodAttributes.Static, typeof(int), new[] { typeof(int) }).GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Call, typeof(Proxied).GetMethods()[0]);
        il.Emit(OpCodes.Ret);
        emitted = type.CreateType().GetMethod("Call").CreateDelegate<Func<int, int>>();
        return true;
    }

    public static int CallEmitted(int count) => Enumerable.Range(0, count).Sum(emitted);

    static readonly SemaphoreSlim wanted = new(0), done = new(0);

    [MethodImpl(AggressiveOptimization)]
    static void Serve()
    {
        while (true) { wanted.Wait(); Looped.Step(1); done.Release(); }
    }

    [MethodImpl(AggressiveOptimization)]
    static void ServeEach()
    {
        foreach (int item in new int[1000]) { wanted.Wait(); Looped.Item(item); done.Release(); }
    }

    public static bool StartLoop(bool isOverArray) { new Thread(isOverArray ? ServeEach : Serve) { IsBackground = true }.Start(); return true; }

    public static int Turn(int count)
    {
        wanted.Release(count);
        for (int i = 0; i < count; i++) done.Wait();
        return count;
    }

    [MethodImpl(NoInlining | AggressiveOptimization)]
    public static int Brief(int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += Looped.Briefly(i);
        return sum;
    }
}

public static class Called
{
    public static int Small(int x) => Deeper.Middle(x) + 1;
    public static async Task<int> Async(int x) { await Task.Yield(); return x; }
    public static async Task<int> AsyncAtOnce(int x) { await Task.CompletedTask; return x; }
    [MethodImpl(NoInlining)] public static int Forbidden(int x) => x;
    [MethodImpl(AggressiveInlining | Synchronized)] public static int Locked(int x) => x;
    [MethodImpl(AggressiveInlining)] public static int Catches(int x) { try { return 10 / (x + 1); } catch (DivideByZeroException) { return 0; } }

    // Each interpolation takes about 15 bytes of IL, and all together more than the JIT's limit.
    public static string Large(int x) =>
        $"{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-" +
        $"{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-" +
        $"{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-" +
        $"{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-{x}-";
}

public static class Deeper
{
    public static int Middle(int x) => Inner(x) * 2;
    [MethodImpl(NoInlining)] public static int Inner(int x) => x * 2;
}

public static class Plain
{
    public static int Outer(int x) => x + 1;
    [MethodImpl(NoInlining)] public static int Unused(int x) => x;
}

public static class Proxied
{
    public static int Target(int x) => Deeper.Inner(x) + 3;
}

public static class Looped
{
    public static int Step(int x) => Deeper.Inner(x) + 4;
    public static int Item(int x) => x + 6;
    public static int Briefly(int x) => x + 5;
}
