// Threads that all at once do everything that calls the agent. It prints "ready", and goes on until
// its input ends; then it prints how many rounds were made.
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

public static class Probed
{
    [MethodImpl(NoInlining)] public static int Plain(int number, string text) => number + text.Length;
    [MethodImpl(NoInlining)] public static async Task<int> Later(int number) { await Task.Yield(); return number; }
}

public static class Crowd
{
    delegate int Absolute(int value);
    static readonly byte[] Own = File.ReadAllBytes(typeof(Crowd).Assembly.Location);
    static readonly ModuleBuilder Lasting = NewModule("Lasting", AssemblyBuilderAccess.Run);
    static volatile bool over;
    static int rounds;

    static void Main(string[] args)
    {
        Action<int>[] jobs = { Dynamic, Dynamic, Ordinary, Invalid, Pattern, Call, Call, Slow, Native, Collect };
        if (args.Contains("unload")) jobs = jobs.Append(Emitted).Append(Loaded).ToArray();
        var threads = jobs.Select(job => new Thread(() => Repeat(job))).ToList();
        threads.ForEach(thread => thread.Start());
        Console.WriteLine("ready");
        Console.In.ReadToEnd();
        over = true;
        threads.ForEach(thread => thread.Join());
        Console.WriteLine(rounds);
    }

    // Short-lived threads, so that the agent also sees threads begin and end.
    static void Repeat(Action<int> job)
    {
        while (!over)
        {
            var thread = new Thread(() =>
            {
                for (int i = 0; i < 10 && !over; i++, Thread.Sleep(5)) job(Interlocked.Increment(ref rounds));
            });
            thread.Start();
            thread.Join();
        }
    }

    static void Check(bool holds) { if (!holds) throw new InvalidOperationException("a wrong answer"); }

    static Func<int> Make(Action<ILGenerator> write)
    {
        var method = new DynamicMethod("crowd", typeof(int), null);
        write(method.GetILGenerator());
        method.GetILGenerator().Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<int>>();
    }

    static void Length(ILGenerator il, string text)
    {
        il.Emit(OpCodes.Ldstr, text);
        il.Emit(OpCodes.Call, typeof(string).GetMethod("get_Length"));
    }

    static void Dynamic(int round) => Check(Make(il => Length(il, $"{round,4000}"))() == 4000);
    static void Pattern(int round) => Check(new Regex($"a+{round}", RegexOptions.Compiled).IsMatch($"a{round}"));
    static void Call(int round) => Check(Probed.Plain(round, "one") + Probed.Later(round).Result == 2 * round + 3);
    static void Collect(int round) { GC.Collect(); GC.WaitForPendingFinalizers(); Thread.Sleep(50); }

    static void Invalid(int round)
    {
        try { Make(il => il.Emit(OpCodes.Add))(); }
        catch (InvalidProgramException) { return; }
        Check(false);
    }

    // A compilation that is in flight long enough for the agent's thread to write it as unfinished.
    static void Slow(int round) => Check(Make(il =>
    {
        il.Emit(OpCodes.Ldc_I4_0);
        for (int i = 0; i < 1500; i++)
        {
            il.Emit(OpCodes.Ldstr, "x");
            il.Emit(OpCodes.Call, typeof(Probed).GetMethod("Plain"));
        }
    })() == 1500);

    static void Native(int round) => Check(Marshal.GetDelegateForFunctionPointer<Absolute>(
        NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "abs"))(-round) == round);

    static ModuleBuilder NewModule(string name, AssemblyBuilderAccess access) =>
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(name), access).DefineDynamicModule(name);

    static Type EmitAndRun(TypeBuilder builder)
    {
        var il = builder.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, typeof(int), null).GetILGenerator();
        Length(il, "four");
        il.Emit(OpCodes.Ret);
        var type = builder.CreateType();
        Check(type.GetMethod("Run").CreateDelegate<Func<int>>()() == 4);
        return type;
    }

    static void Emitted(int round) => EmitAndRun(NewModule("Emitted", AssemblyBuilderAccess.RunAndCollect).DefineType("Made"));

    public static Type Echo<T>() => typeof(T);

    // Methods with metadata, of modules that outlast every session: an emitted one, and this file.
    static void Ordinary(int round)
    {
        var type = EmitAndRun(Lasting.DefineType($"Made{round}", TypeAttributes.Sealed, typeof(ValueType)));
        Check(typeof(Crowd).GetMethod("Echo").MakeGenericMethod(type).CreateDelegate<Func<Type>>()() == type);
    }

    public static void InPlugin() => Check(Make(il => Length(il, "four"))() == 4);

    static void Loaded(int round)
    {
        var context = new AssemblyLoadContext("plugin", isCollectible: true);
        context.LoadFromStream(new MemoryStream(Own)).GetType("Crowd").GetMethod("InPlugin").CreateDelegate<Action>()();
        context.Unload();
    }
}
