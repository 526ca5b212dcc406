// A little of all that the agent records, always in the same order. It returns 3.
// Usage: Sampler [wait] [bulk]
//   wait  prints "ready" and "done" around the work, and waits for a line after each
//   bulk  also compiles 2 MB of string literals
// Its last line is JitInfo's count of compilations.
using System;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

public static class Probed
{
    [MethodImpl(NoInlining)] public static int Slow(int number, string text) { Thread.Sleep(3); return number + text.Length; }
    [MethodImpl(NoInlining)] public static async Task<int> Later(Task<int> task) => await task + 1;
}

public static class Sampler
{
    delegate int Absolute(int value);
    public static int Field = 5;
    static Func<int> earlier, kept;

    [DllImport("libc", SetLastError = true)] static extern int strlen(string text);

    static int Main(string[] args)
    {
        bool waits = Array.IndexOf(args, "wait") >= 0;
        if (waits)
        {
            (earlier = Literal("earlier", "before"))();
            Pause("ready");
        }
        kept = WithTokens("kept");
        Console.WriteLine(kept() + WithTokens("freed")());
        for (int i = Array.IndexOf(args, "bulk") >= 0 ? 128 : 0; i > 0; i--)
            Literal("bulk", i + new string('x', 16000))();
        Console.WriteLine(new Regex("a+b", RegexOptions.Compiled).IsMatch("caab"));
        Console.WriteLine(Invalid());
        Console.WriteLine(Emitted() + Loaded() + Native());
        var thread = new Thread(CallProbed);
        thread.Start();
        thread.Join();
        for (int i = 0; i < 6; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        if (waits) Pause("done");
        Console.WriteLine(JitInfo.GetCompiledMethodCount());
        return 3;
    }

    static void Pause(string word) { Console.WriteLine(word); Console.ReadLine(); }

    [MethodImpl(NoInlining)] public static T Same<T>(T value) => value;

    static void CallProbed()
    {
        var source = new TaskCompletionSource<int>();
        Task<int> later = Probed.Later(source.Task);
        source.SetResult(Probed.Slow(1, "one") + Probed.Slow(2, "two"));
        Console.WriteLine(later.Result);
    }

    [MethodImpl(NoInlining)]
    static Func<int> Literal(string name, string text)
    {
        var method = new DynamicMethod(name, typeof(int), null);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldstr, text);
        il.Emit(OpCodes.Call, typeof(string).GetMethod("get_Length"));
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<int>>();
    }

    [MethodImpl(NoInlining)]
    static Func<int> WithTokens(string name)
    {
        // The name is too long for the agent's usual room.
        var method = new DynamicMethod(name + new string('_', 200), typeof(int), null, typeof(Sampler));
        var il = method.GetILGenerator();
        il.DeclareLocal(typeof(int));
        il.BeginExceptionBlock();
        il.Emit(OpCodes.Ldstr, name + new string('.', 300));
        il.Emit(OpCodes.Call, typeof(string).GetMethod("get_Length"));
        il.Emit(OpCodes.Ldsfld, typeof(Sampler).GetField("Field"));
        il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Call, typeof(Sampler).GetMethod("Same").MakeGenericMethod(typeof(int)));
        il.Emit(OpCodes.Stloc_0);
        il.BeginCatchBlock(typeof(InvalidOperationException));
        il.Emit(OpCodes.Pop);
        il.EndExceptionBlock();
        il.Emit(OpCodes.Ldloc_0);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<int>>();
    }

    [MethodImpl(NoInlining)]
    static string Invalid()
    {
        var method = new DynamicMethod("invalid", typeof(int), null);
        method.GetILGenerator().Emit(OpCodes.Add);
        method.GetILGenerator().Emit(OpCodes.Ret);
        try { return method.CreateDelegate<Func<int>>()().ToString(); }
        catch (InvalidProgramException) { return "rejected"; }
    }

    [MethodImpl(NoInlining)]
    static int Emitted()
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Emitted"), AssemblyBuilderAccess.RunAndCollect);
        var type = assembly.DefineDynamicModule("Emitted").DefineType("Made");
        var il = type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, typeof(int), null).GetILGenerator();
        il.Emit(OpCodes.Ldstr, "emitted");
        il.Emit(OpCodes.Call, typeof(string).GetMethod("get_Length"));
        il.Emit(OpCodes.Ret);
        return type.CreateType().GetMethod("Run").CreateDelegate<Func<int>>()();
    }

    public static int InPlugin() => Same(7);

    [MethodImpl(NoInlining)]
    static int Loaded()
    {
        var context = new AssemblyLoadContext("plugin", isCollectible: true);
        var assembly = context.LoadFromStream(new MemoryStream(File.ReadAllBytes(typeof(Sampler).Assembly.Location)));
        int result = assembly.GetType("Sampler").GetMethod("InPlugin").CreateDelegate<Func<int>>()();
        context.Unload();
        return result;
    }

    [MethodImpl(NoInlining)]
    static int Native()
    {
        nint address = NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "abs");
        return Marshal.GetDelegateForFunctionPointer<Absolute>(address)(-2) + strlen("four");
    }
}
