// Like Steps.cs, for what disturbs an attach. It answers each line with a number.
//   unload MS  starts a thread that loads, runs and unloads collectible assemblies for ever, with
//              pauses of up to that many milliseconds
//   unloaded   how many of them have gone
//   entry      compiles a dynamic method; answers where calls of DynamicMethod.Init now lead
//   inlined    answers 1 for Small.Plain and 2 for Small.Forbidden, summed, if they were inlined
//   reuse      puts sockets of its own, each with something waiting, in the places of the agent's
//   check      takes what is waiting, and answers how many sockets were untouched
//   exit MS    answers, and exits with 7 after that many milliseconds
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net.Sockets;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text;
using System.Threading;

// These come first, so that their tokens are known: 0x06000001 and 0x06000002.
public static class Small
{
    public static int Forbidden() => Restless.CallerIsNot(nameof(Forbidden)) * 2;
    public static int Plain() => Restless.CallerIsNot(nameof(Plain));
    public static int Twice(int x) => x * 2;
}

static unsafe class Restless
{
    static readonly List<Func<bool>> Checks = new();
    static readonly List<WeakReference> Loaded = new();
    static long unloaded;
    static readonly ManualResetEventSlim Answered = new(); // so that no exit comes before its answer

    [DllImport("libc")] static extern int dup2(int from, int to);
    [DllImport("libc")] static extern int getsockname(int descriptor, byte[] address, ref int size);
    [DllImport("libc")] static extern int getpeername(int descriptor, byte[] address, ref int size);

    static void Main()
    {
        Console.WriteLine(0);
        while (Console.ReadLine()?.Split('\t') is string[] words)
        {
            Answered.Reset();
            Console.WriteLine(words[0] switch
            {
                "unload" => InBackground(() => Unload(int.Parse(words[1]))),
                "unloaded" => Volatile.Read(ref unloaded),
                "entry" => Entry(),
                "inlined" => Inlined(),
                "reuse" => Reuse(),
                "check" => Checks.Count(check => check()),
                "exit" => InBackground(() => { Answered.Wait(); Thread.Sleep(int.Parse(words[1])); Environment.Exit(7); }),
                _ => throw new ArgumentException(words[0]),
            });
            Answered.Set();
        }
    }

    static long InBackground(ThreadStart work)
    {
        new Thread(work) { IsBackground = true }.Start();
        return 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int CallerIsNot(string name) => new StackFrame(1).GetMethod().Name == name ? 0 : 1;

    // A new caller each time, so that the JIT asks again.
    static long Inlined()
    {
        var type = Module(AssemblyBuilderAccess.Run).DefineType("Caller");
        var il = type.DefineMethod("Call", MethodAttributes.Public | MethodAttributes.Static, typeof(int), null).GetILGenerator();
        il.Emit(OpCodes.Call, typeof(Small).GetMethod("Plain"));
        il.Emit(OpCodes.Call, typeof(Small).GetMethod("Forbidden"));
        il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Ret);
        return type.CreateType().GetMethod("Call").CreateDelegate<Func<int>>()();
    }

    static ModuleBuilder Module(AssemblyBuilderAccess access) =>
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Emitted"), access).DefineDynamicModule("Emitted");

    static void Unload(int longestPause)
    {
        for (var chance = new Random(1); ; Thread.Sleep(chance.Next(longestPause)))
        {
            Load();
            GC.Collect();
            GC.WaitForPendingFinalizers();
            unloaded += Loaded.RemoveAll(reference => !reference.IsAlive);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Load()
    {
        var context = new AssemblyLoadContext("plugin", isCollectible: true);
        var plugin = context.LoadFromAssemblyPath(typeof(Small).Assembly.Location).GetType("Small");
        plugin.GetMethod("Twice").Invoke(null, new object[] { 1 });
        Compile(plugin.Module);
        context.Unload();
        Loaded.Add(new WeakReference(context, trackResurrection: true));

        var type = Module(AssemblyBuilderAccess.RunAndCollect).DefineType("Passing");
        type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static).GetILGenerator().Emit(OpCodes.Ret);
        type.CreateType().GetMethod("Run").Invoke(null, null);
    }

    static void Compile(Module owner)
    {
        var method = new DynamicMethod("restless", null, null, owner);
        method.GetILGenerator().Emit(OpCodes.Ret);
        method.CreateDelegate<Action>()();
    }

    static long Entry()
    {
        Compile(typeof(Small).Module);
        var init = typeof(DynamicMethod).GetMethod("Init", BindingFlags.NonPublic | BindingFlags.Instance);
        byte* code = (byte*)init.MethodHandle.GetFunctionPointer();
        const ushort JumpThroughMemory = 0x25FF;
        return *(ushort*)code == JumpThroughMemory ? *(long*)(code + 6 + *(int*)(code + 2)) : (long)code;
    }

    static long Reuse()
    {
        var agents = Directory.GetFileSystemEntries("/proc/self/fd").Select(path => int.Parse(Path.GetFileName(path))).Where(IsAgents);
        foreach (int descriptor in agents.ToList())
        {
            var address = new UnixDomainSocketEndPoint(Path.Combine(Path.GetTempPath(), $"own-{descriptor}"));
            Socket listener = NewSocket(), peer = NewSocket();
            listener.Bind(address);
            listener.Listen();
            peer.Connect(address);
            peer.Send("mine"u8);
            int size = 0;
            bool wasListening = getpeername(descriptor, new byte[1], ref size) != 0;
            using Socket own = wasListening ? listener : listener.Accept();
            if (dup2((int)own.Handle, descriptor) != descriptor) throw new IOException("dup2");
            Checks.Add(() =>
            {
                var reused = new Socket(new SafeSocketHandle(descriptor, ownsHandle: false));
                if (!reused.Poll(0, SelectMode.SelectRead)) return false;
                var connection = wasListening ? reused.Accept() : reused;
                return connection.Available == 4 && !peer.Poll(0, SelectMode.SelectRead);
            });
        }
        return Checks.Count;
    }

    static Socket NewSocket() => new(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified);

    static bool IsAgents(int descriptor)
    {
        var address = new byte[128];
        int size = address.Length;
        return getsockname(descriptor, address, ref size) == 0 && Encoding.Latin1.GetString(address).Contains("/jitledger-");
    }
}
