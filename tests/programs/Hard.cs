// Gives the JIT methods that it compiles slowly, or does not optimise.
using System;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using System.Threading;

static class Hard
{
    public static int Pick(int x) => x;

    static void Run(string name, int count, Action<ILGenerator> step, Action<ILGenerator> last = null)
    {
        var method = new DynamicMethod(name, typeof(int), new[] { typeof(int) }, typeof(Hard)); // site: made
        var il = method.GetILGenerator();
        for (var i = 0; i < count; i++)
            step(il);
        (last ?? (il => il.Emit(OpCodes.Ldc_I4_0)))(il);
        il.Emit(OpCodes.Ret);
        method.CreateDelegate<Func<int, int>>()(1);
    }

    // Each value stays on the stack across all later branches, which is slow to compile.
    static void Slow(int values) => Run("Project", values, il =>
    {
        Label otherwise = il.DefineLabel(), done = il.DefineLabel();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Brfalse, otherwise);
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Call, typeof(Hard).GetMethod("Pick"));
        il.Emit(OpCodes.Br, done);
        il.MarkLabel(otherwise);
        il.Emit(OpCodes.Ldc_I4_0);
        il.MarkLabel(done);
    }, il => { for (var i = 1; i < values; i++) il.Emit(OpCodes.Add); });

    static void SlowEnough()
    {
        for (var (values, took) = (300, TimeSpan.Zero); took.TotalMilliseconds < 400; values += 60)
        {
            var before = JitInfo.GetCompilationTime(currentThread: true);
            Slow(values);
            took = JitInfo.GetCompilationTime(currentThread: true) - before;
        }
    }

    // For each of the JIT's limits, one method just within it and one just past it.
    static void Limits()
    {
        foreach (var (name, more) in new[] { ("Within", 0), ("Past", 1) })
        {
            Run(name + "Bytes", 5999 + more, il => { il.Emit(OpCodes.Ldc_I8, long.MaxValue); il.Emit(OpCodes.Pop); });
            Run(name + "Instructions", 19998 + more, il => il.Emit(OpCodes.Nop));
            Run(name + "Uses", 8000 + more, il => { il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Pop); });
            Run(name + "Blocks", 1990 + more * 10, il =>
            {
                var next = il.DefineLabel();
                il.Emit(OpCodes.Ldarg_0);
                il.Emit(OpCodes.Brtrue, next);
                il.MarkLabel(next);
            });
        }
    }

    static void Words()
    {
        var random = new Random(1);
        var words = Enumerable.Range(0, 1500).Select(_ => "secret" + random.NextInt64(1L << 40).ToString("x")).ToArray();
        new Regex($"^(?:{string.Join('|', words)})$", RegexOptions.Compiled).IsMatch(words[9]); // site: regex
    }

    static long Once()
    {
        long sum = 0;
        for (var i = 0; i < 1_000_000; i++) sum += i % 7;
        return sum;
    }

    static long Often(int count)
    {
        long sum = 0;
        for (var i = 0; i < count; i++) sum += i % 7;
        return sum;
    }

    static int Digits(int value)
    {
        Span<byte> buffer = stackalloc byte[value % 5 + 12]; // site: stackalloc
        var count = 0;
        for (; value > 0; value /= 10) buffer[count++] = (byte)(value % 10);
        return count;
    }

    static int Retry(int count)
    {
        try { return 10 / count; }
        catch (DivideByZeroException) { while (count < 5) count++; }
        return count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Apart(int x) => x + 1;

    static int Inner(int x) => Pick(x) * 2;

    [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
    static int Eager(int x) => Inner(x) + Apart(x) + Apart(x + 1);

    static void Tiering()
    {
        Once();
        Digits(12345);
        Retry(1);
        Eager(1);
        Often(1_000_000);
        Console.WriteLine("ready");
        var reader = new Thread(() => Console.ReadLine());
        for (reader.Start(); !reader.Join(2);)
            Often(1);
    }

    static void Main(string[] args)
    {
        if (args[0] == "slow") SlowEnough();
        if (args[0] == "endless") Slow(640);
        if (args[0] == "limits") Limits();
        if (args[0] == "regex") Words();
        if (args[0] == "tiering") Tiering();
        if (args[0] == "inlining") Eager(1);
    }
}
