// Methods of every shape that C# can give to IL, and slow calls. See ProbeStage.cs.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using Shapes;

static class Acts
{
    static void Try(StringBuilder log, Func<object> call)
    {
        try { log.Append(call()); }
        catch (Exception e) { log.Append(e.GetType().Name); }
        log.Append(' ');
    }

    // Gives each shape the numbers 0 to 9.
    public static string Round()
    {
        var log = new StringBuilder();
        foreach (int i in Enumerable.Range(0, 10))
        {
            Flow.Empty();
            Try(log, () => Flow.Tiny(i));
            Try(log, () => Flow.Fat(i, 2.5, "x"));
            Try(log, () => Flow.ShortBranches(i));
            Try(log, () => Flow.Switch(i));
            Try(log, () => Flow.LoopAtStart(i));
            Try(log, () => Flow.Recursive(i));
            Try(log, () => Flow.AlwaysThrows(i));
            Try(log, () => Flow.Handlers(i, log));
            Try(log, () => Flow.Rethrows(i));
            Try(log, () => Flow.StackAllocates(i));
            Try(log, () => Flow.Pins(i));
            Try(log, () => FilterBeforeFinally(i, log));
            Try(log, () => Returns.Struct(i).Sum);
            Try(log, () => Returns.Pair(i));
            Try(log, () => Returns.Decimal(i));
            Try(log, () => Returns.Single(i));
            Try(log, () => Returns.Small(i));
            Try(log, () => Returns.Nullable(i));
            Try(log, () => ++Returns.ByRef(i));
            Try(log, () => Returns.ReadOnlyRef(i));
            Try(log, () => Returns.Span(i).Length);
            Try(log, () => { unsafe { return *Returns.Pointer(i); } });
            Try(log, () => { unsafe { return Returns.Function()(i); } });
            Try(log, () => Returns.Grid(i).Length);
            Try(log, () => Returns.Out(i, out string text) + text);
            Try(log, () => Returns.Generic(i) + Returns.Generic("s") + Returns.Generic(new Wide(i)).Sum);
            Try(log, () => new Holder<int>(i).With("s") + "" + new Holder<string>("t").With(i));
            Try(log, () => new Derived(i) { Label = "l" }.Describe());
            Try(log, () => ((IGreets)new Derived(0)).Greet(i));
            Try(log, () => new Locked().Instance(i));
            Try(log, () => Locked.Static(i));
            Try(log, () => Initialised.Value);
            Try(log, () => Broken.Value);
            Try(log, () => { unsafe { return ((delegate* unmanaged<int, int>)&Flow.Native)(i); } });
        }
        return log.ToString();
    }

    // A handler that caught and threw again would make the callee's `finally` run first.
    static int FilterBeforeFinally(int i, StringBuilder log)
    {
        try { return Flow.Unwinds(i, log); }
        catch (Exception) when (log.Append("filter") != null) { return -1; }
    }

    static string Lines(StackTrace trace) => string.Join(" ", trace.GetFrames()
        .Where(frame => frame.GetMethod().DeclaringType == typeof(Traced))
        .Select(frame => $"{frame.GetMethod().Name}:{frame.GetFileLineNumber()}"));

    public static string Trace(int way)
    {
        try { return Lines(Traced.Outer(way)); }
        catch (Exception e) { return Lines(new StackTrace(e, true)); }
    }

    public static string Primitives()
    {
        Slow.Integers(sbyte.MinValue, byte.MaxValue, short.MinValue, ushort.MaxValue, int.MinValue,
            uint.MaxValue, long.MinValue, long.MaxValue);
        Slow.Others(true, false, 'é', 0.1f, -2.5e300, double.NaN, float.NegativeInfinity);
        Slow.Widest(ulong.MaxValue, -7, 7);
        int cell = 3;
        new Slow().Mixed(new Wide(1), 5, new object(), ref cell, "kept");
        return Slow.Assigns(1, "before");
    }

    public static int Strings() =>
        Slow.Strings(null, "", "s3cret-ü-😀", "\u001b[2J\"\\\n\0\ud800end", new string('x', 100_000));

    public static int Naps(int count)
    {
        for (int i = 0; i < count; i++) Slow.Nap(i, 2); // the call of Nap
        return count;
    }

    public static string SlowFailure()
    {
        try { Slow.Fails(42); return "returned"; }
        catch (TimeoutException) { return "threw"; }
    }

    // Strings move while their calls are handed over.
    public static long Collecting(int count) => Stage.OnThreads(3, () =>
    {
        for (int i = 0; i < count; i++) Slow.Collects(i, $"call {i}");
        return count;
    });
}

class Slow
{
    public static void Integers(sbyte i1, byte u1, short i2, ushort u2, int i4, uint u4, long i8,
        long most) => Thread.Sleep(3);
    public static void Others(bool yes, bool no, char letter, float r4, double r8, double nan,
        float endless) => Thread.Sleep(3);
    public static void Widest(ulong u8, nint native, nuint size) => Thread.Sleep(3);
    public void Mixed(Wide wide, int number, object thing, ref int cell, string text) => Thread.Sleep(3);
    public static void Nap(int index, int milliseconds) => Thread.Sleep(milliseconds);
    public static void Fails(int code) { Thread.Sleep(3); throw new TimeoutException(); }
    public static void Collects(int index, string text) { GC.Collect(0); Thread.Sleep(index / 4); }

    public static string Assigns(int number, string text)
    {
        number++;
        text = "after";
        Thread.Sleep(3);
        return text + number;
    }

    public static int Strings(string none, string empty, string plain, string hostile, string huge)
    {
        Thread.Sleep(3);
        return huge.Length;
    }
}

static class Traced
{
    static StackTrace trace;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static StackTrace Outer(int way)
    {
        if (way < 0) return null;
        if (way > 9) return null;
        trace = Inner(way); // the call of Inner
        GC.KeepAlive(way);
        return trace;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static StackTrace Inner(int way)
    {
        if (way == 5) return null;
        if (way == 0)
            throw new InvalidOperationException(); // the throw
        trace = new StackTrace(true); // the snapshot
        GC.KeepAlive(way);
        return trace;
    }
}

namespace Shapes
{
    static class Flow
    {
        public static void Empty() { }
        public static int Tiny(int x) => x + 1;
        public static int AlwaysThrows(int x) => throw new InvalidOperationException();
        public static int Recursive(int x) => x == 0 ? 0 : x + Recursive(x - 1);
        [UnmanagedCallersOnly] public static int Native(int x) => x * 3;

        public static string Fat(int x, double y, string z)
        {
            long sum = 0;
            var seen = new List<double>();
            for (int i = 0; i < x; i++) { sum += i * i; seen.Add(y * i); }
            return z + sum + seen.Count + Math.Floor(seen.Sum());
        }

        // The first branch is short, and passes over returns that each grow.
        public static int ShortBranches(int x)
        {
            if (x < 9)
            {
                if (x == 0) return 8; if (x == 1) return 7; if (x == 2) return 6;
                if (x == 3) return 5; if (x == 4) return 4; if (x == 5) return 3;
                if (x == 6) return 2; if (x == 7) return 1; if (x > 8) return 0;
                if (x < 0) return 1; if (x < 1) return 2; if (x < 2) return 3;
                if (x < 3) return 4; if (x < 4) return 5; if (x < 5) return 6;
                if (x < 6) return 7; if (x < 7) return 8;
            }
            return -x;
        }

        public static string Switch(int x)
        {
            switch (x)
            {
                case 0: return "zero";
                case 1: goto case 4;
                case 2: throw new ArgumentException();
                case 3: break;
                case 4: return "four";
                case 5: return "five";
                case 6: goto case 0;
            }
            return "other";
        }

        // A branch to offset 0 is no new call.
        public static int LoopAtStart(int x)
        {
            do x += 3; while (x < 20);
            return x;
        }

        public static int Handlers(int x, StringBuilder log)
        {
            try
            {
                try
                {
                    try
                    {
                        if (x % 5 == 0) return 1;
                        throw x % 5 == 1 ? new FormatException() : new ArgumentException();
                    }
                    catch (FormatException) { return 2; }
                    finally { log.Append('a'); }
                }
                catch (ArgumentException) when (x % 5 == 2) { return 3; }
                catch (ArgumentException) when (x % 5 == 3)
                {
                    try { throw new TimeoutException(); }
                    catch (TimeoutException) { log.Append('b'); }
                }
            }
            finally { log.Append('c'); }
            return 4;
        }

        public static int Rethrows(int x)
        {
            try { return 10 / (x % 2); }
            catch (DivideByZeroException) { throw; }
        }

        public static int Unwinds(int x, StringBuilder log)
        {
            try { return 10 / x; }
            finally { log.Append("finally"); }
        }

        public static int StackAllocates(int x)
        {
            Span<int> cells = stackalloc int[x + 1];
            int sum = 0;
            foreach (int cell in cells) sum += cell + 1;
            return sum;
        }

        public static unsafe int Pins(int x)
        {
            fixed (char* letters = "abcdefghij") { GC.Collect(0); return letters[x]; }
        }
    }

    struct Wide
    {
        public long A, B, C;
        public string D;
        public Wide(int x) { (A, B, C, D) = (x, x * 2, x * 3, new string('d', x)); }
        public long Sum => A + B + C + D.Length;
    }

    static unsafe class Returns
    {
        static readonly int[] cells = new int[10];
        static readonly int* native = (int*)NativeMemory.Alloc(4);

        public static Wide Struct(int x) => x < 5 ? new Wide(x) : new Wide(x + 1);
        public static (double, int) Pair(int x) => (x * 2.0, x);
        public static decimal Decimal(int x) => x * 3m;
        public static float Single(int x) => x * 4f;
        public static sbyte Small(int x) => (sbyte)(x * 50);
        public static int? Nullable(int x) => x % 2 == 0 ? null : x;
        public static ref int ByRef(int x) => ref cells[x / 2];
        public static ref readonly int ReadOnlyRef(int x) => ref cells[x];
        public static Span<int> Span(int x) => cells.AsSpan(x);
        public static int* Pointer(int x) { *native = x; return native; }
        public static delegate*<int, int> Function() => &Math.Abs;
        public static int[,] Grid(int x) => new int[x, 2];
        public static bool Out(int x, out string text) { text = $"o{x}"; return x > 4; }
        public static T Generic<T>(T value) => value;
    }

    class Holder<T>
    {
        readonly T held;
        public Holder(T value) { held = value; }
        public KeyValuePair<T, U> With<U>(U other) => new(held, other);
    }

    interface IGreets { string Greet(int x) => $"hello{x}"; }

    class Base
    {
        protected readonly int number;
        public Base(int x) { number = x < 9 ? x : throw new ArgumentException(); }
        public virtual string Describe() => $"base{number}";
    }

    class Derived : Base, IGreets
    {
        readonly string early = "early";
        public Derived(int x) : base(x) { }
        public string Label { get; init; }
        public override string Describe() => early + Label + base.Describe();
    }

    class Locked
    {
        [MethodImpl(MethodImplOptions.Synchronized)]
        public bool Instance(int x) => x == 3 ? throw new ArgumentException() : Monitor.IsEntered(this);
        [MethodImpl(MethodImplOptions.Synchronized)]
        public static bool Static(int x) => Monitor.IsEntered(typeof(Locked));
    }

    static class Initialised
    {
        public static readonly int Value;
        static Initialised() { Value = 77; }
    }

    static class Broken
    {
        public static int Value = 1;
        static Broken() { throw new InvalidOperationException(); }
    }
}
