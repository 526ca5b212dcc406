// Generates code from hot loops, until the methods that hold the sites are optimised out of the
// stacks. Each dynamic method is named after the comment on the line that makes it.
// Maker is a library in tests/e2e/test_sites.py.
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;

static class SiteTiers
{
    static int spin;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static DynamicMethod Inlined() => Maker.Make("inlined") ?? throw new Exception(); // inlined

    [MethodImpl(MethodImplOptions.NoInlining)]
    static DynamicMethod Caller() => Inlined();

    static DynamicMethod TailCall() => Maker.Make("tail"); // tail

    static DynamicMethod ColdTailCall() => Maker.Make("cold"); // cold

    static void Compile(DynamicMethod method)
    {
        method.GetILGenerator().Emit(OpCodes.Ret);
        method.CreateDelegate<Action>()();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Round()
    {
        Compile(Caller());
        Compile(TailCall());
        Compile(new DynamicMethod("first", typeof(void), null)); // first
        Compile(new DynamicMethod("second", typeof(void), null)); // second
    }

    // Its loop moves to optimised code while it runs.
    static void Loop()
    {
        for (int i = 0; i < 200_000; i++)
        {
            if (i % 10_000 == 0)
                Compile(Inlined());
            spin++;
        }
        Compile(new DynamicMethod("after", typeof(void), null)); // after
    }

    static void Main()
    {
        Loop();
        // Too few rounds for this loop to be optimised, and enough for what it calls.
        int rounds = 0;
        for (int optimised = 0; optimised < 50 && rounds < 900; rounds++)
        {
            Round();
            bool gone = Maker.Caller != nameof(TailCall);
            Compile(ColdTailCall());
            if (gone && Maker.Caller != nameof(ColdTailCall))
                optimised++;
            Thread.Sleep(10);
        }
        Console.WriteLine($"rounds={rounds}");
    }
}
