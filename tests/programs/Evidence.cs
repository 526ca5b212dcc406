// Loads each file from memory, in three ways, and reaches native code.
//   Evidence load FILE...   prints "loaded" or "refused" for each attempt
//   Evidence wait FILE...   the same, for each line on standard input
//   Evidence native         prints the address of getpid
using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

static class Evidence
{
    delegate int NativeCall();

    // No other P/Invoke has this signature, so it gets a stub of its own.
    [DllImport("libc", EntryPoint = "strnlen", SetLastError = true)]
    static extern nint Length(string text, nint most);

    static void Try(Action load, bool quietly = false)
    {
        string outcome = "loaded";
        try { load(); }
        catch (BadImageFormatException) { outcome = "refused"; }
        if (!quietly) Console.WriteLine(outcome);
    }

    static void Load(string path)
    {
        byte[] bytes = File.ReadAllBytes(path);
        Try(() => Assembly.Load(bytes));
        Try(() => new AssemblyLoadContext("lasting").LoadFromStream(new MemoryStream(bytes)));
        Try(() => new AssemblyLoadContext("passing", true).LoadFromStream(File.OpenRead(path)));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static NativeCall Generic(nint address) => Marshal.GetDelegateForFunctionPointer<NativeCall>(address);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Delegate ByType(nint address) => Marshal.GetDelegateForFunctionPointer(address, typeof(NativeCall));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint Import() => Length("four", 9);

    // Optimised, the loop may get two copies of its call, and so two stacks.
    [MethodImpl(MethodImplOptions.NoOptimization | MethodImplOptions.NoInlining)]
    static int Native()
    {
        nint getpid = NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "getpid");
        Console.WriteLine(getpid);
        for (int i = 0; i < 20; i++)
            if (Generic(getpid)() != Environment.ProcessId) return 1;
        ByType(getpid);
        ByType(Marshal.AllocHGlobal(64));
        return Import() == 4 ? 0 : 1;
    }

    static int Main(string[] args)
    {
        if (args[0] == "native") return Native();
        if (args[0] == "load")
        {
            Array.ForEach(args[1..], Load);
            return 0;
        }
        // This runs before any attach, so the hooks must replace code that is in use.
        Try(() => Assembly.Load(new byte[64]), quietly: true);
        for (Console.WriteLine("ready"); Console.ReadLine() != null; Console.WriteLine("ready"))
            Array.ForEach(args[1..], Load);
        return 0;
    }
}
