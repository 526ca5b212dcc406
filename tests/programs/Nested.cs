// Compilations that run managed code, and so set off others. Compiling Outer needs the assembly
// Left, which only the AssemblyResolve handler can find.
// Usage: Nested SCENARIO LEFT.DLL RIGHT.DLL
using System;
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Nested
{
    public const int SleepMilliseconds = 100;
    static readonly ManualResetEventSlim Entered = new(), Released = new();
    static Action whileLeftLoads, whileRightLoads;

    [DllImport("libc")] static extern int gettid();

    [MethodImpl(NoInlining)] static int Outer() => Left.Value();
    [MethodImpl(NoInlining)] static int Middle() => Right.Value();
    [MethodImpl(NoInlining)] public static int Inner() => 3;

    [MethodImpl(NoInlining)]
    static void ThrowAndCatch()
    {
        try { throw new InvalidProgramException("not from the JIT"); }
        catch (InvalidProgramException) { Inner(); }
    }

    [MethodImpl(NoInlining)]
    static void FailAndCatch()
    {
        var method = new DynamicMethod("Broken", typeof(int), Type.EmptyTypes);
        method.GetILGenerator().Emit(OpCodes.Add);
        method.GetILGenerator().Emit(OpCodes.Ret);
        try { method.CreateDelegate<Func<int>>()(); }
        catch (InvalidProgramException) { Inner(); }
    }

    static void Main(string[] args)
    {
        AppDomain.CurrentDomain.AssemblyResolve += (_, e) =>
        {
            bool left = e.Name.StartsWith("Left,");
            if (!left && !e.Name.StartsWith("Right,")) return null;
            (left ? Interlocked.Exchange(ref whileLeftLoads, null) : whileRightLoads)?.Invoke();
            return Assembly.LoadFile(args[left ? 1 : 2]);
        };
        var other = new Thread(() =>
        {
            Console.WriteLine($"other={gettid()}");
            Entered.Wait();
            Middle();
            Released.Set();
        });
        switch (args[0])
        {
            case "nest":
                whileLeftLoads = () => Middle();
                whileRightLoads = Sleeper.Touch;
                break;
            case "catch": whileLeftLoads = ThrowAndCatch; break;
            case "fail-inside": whileLeftLoads = FailAndCatch; break;
            case "reenter": whileLeftLoads = () => Outer(); break;
            case "concurrent":
                whileLeftLoads = () => { Entered.Set(); Released.Wait(); };
                whileRightLoads = Sleeper.Touch;
                other.Start();
                break;
            case "exit-inside": whileLeftLoads = () => Environment.Exit(0); break;
            case "abandon":
                whileLeftLoads = () => { Entered.Set(); Thread.Sleep(Timeout.Infinite); };
                new Thread(() => Outer()) { IsBackground = true }.Start();
                Entered.Wait();
                return;
            default: throw new ArgumentException(args[0]);
        }
        var clock = Stopwatch.StartNew();
        int value = Outer();
        long elapsed = clock.Elapsed.Ticks * TimeSpan.NanosecondsPerTick;
        Console.WriteLine($"main={gettid()} value={value} elapsed={elapsed}");
    }
}

static class Sleeper
{
    static Sleeper()
    {
        Nested.Inner();
        Thread.Sleep(Nested.SleepMilliseconds);
    }

    [MethodImpl(NoInlining)] public static void Touch() { }
}
