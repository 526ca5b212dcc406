// Plants a secret of each kind. The test repeats the namespace for each script, and puts a secret
// in the place of every word between percent signs.
using System;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using System.Threading;

static class Secrets
{
    public static void Emit(string name, string literal, bool broken = false)
    {
        var method = new DynamicMethod(name, typeof(string), Type.EmptyTypes);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldstr, literal);
        if (broken) il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Ret);
        try { method.CreateDelegate<Func<string>>()(); }
        catch (InvalidProgramException) when (broken) { }
    }

    public static void Compile(string name, Expression<Func<string, bool>> test) =>
        Expression.Lambda<Func<string, bool>>(test.Body, name, test.Parameters).Compile()("");

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void SignIn(string password, int attempt) => Thread.Sleep(5);

    static bool IsShort(string text) => text.Length < 3;

    static void Main()
    {
        Compile("Harmless", text => IsShort(text));
        foreach (var type in typeof(Secrets).Assembly.GetTypes().Where(type => type.Name == "Planted"))
            type.GetMethod("Run").Invoke(null, null);
        for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
    }
}

namespace Script
{
    static partial class Planted
    {
        const MethodImplOptions Optimized = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;

        static readonly string Key = "%static%";

        // Where it optimizes, the JIT compiles the characters of each of these into the instructions.
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        static bool Inner(string text) => text == "%inlined%";

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        static bool Outer(string text) => Inner(text);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        static bool IsBuiltIn(string text) => text == "%ordinary%";

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        static bool IsKey(string text) => text.Length > 3 && Pack(text) == Pack(Key);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        static long Pack(string text) => text[0] | (long)text[1] << 16 | (long)text[2] << 32 | (long)text[3] << 48;

        [MethodImpl(Optimized)]
        static bool Ordinary(string text) => IsBuiltIn(text);

        [MethodImpl(Optimized)]
        static int Utf8() => Unsafe.ReadUnaligned<int>(ref Unsafe.AsRef(in "%utf8%"u8[0]));

        // The dot makes a regex compare the first character on its own, as a number in its IL.
        [GeneratedRegex("^%generated-start%.%generated%")]
        private static partial Regex Generated();

        public static void Run()
        {
            Secrets.Emit("Literal", "%literal%");
            Secrets.Emit("Broken", "%broken%", broken: true);
            Secrets.Compile("Compared", text => text == "%compared%");
            Secrets.Compile("Inlined", text => Outer(text));
            GC.KeepAlive(Key);
            Secrets.Compile("Static", text => IsKey(text));
            Ordinary("");
            Utf8();
            Generated().IsMatch(new string('-', 20));
            Secrets.SignIn("%argument%", 7);
            Churn();
        }

        static void Churn()
        {
            for (int i = 0; i < 30; i++)
                new Regex("^%pattern-start%.%pattern%", RegexOptions.Compiled).IsMatch(new string('-', 20));
        }
    }
}
