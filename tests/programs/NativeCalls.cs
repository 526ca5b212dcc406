// Calls a different function of libc in each way that a P/Invoke can be called. None of them takes
// an argument, so those that are passed only decide how the runtime makes the call.
// Usage: NativeCalls PATH-OF-NativeLibraryCalls.dll
using System;
using System.IO;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

static partial class NativeCalls
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;

    [DllImport("libc", EntryPoint = "getppid")] static extern int Parent(string text);
    [DllImport("libc")] static extern int getuid(string text);
    [DllImport("libc")] static extern int geteuid();
    [DllImport("libc")] static extern int getgid();
    [DllImport("libc")] static extern int getegid();
    [DllImport("libc")] static extern int getpgrp();
    [DllImport("libc")] static extern int rand(string text, bool flag);
    [DllImport("libc")] static extern void abort(); // never called
    [LibraryImport("libc")] private static partial int gettid();
    [LibraryImport("libc", StringMarshalling = StringMarshalling.Utf8)]
    private static partial int sched_getcpu(string text);

    [MethodImpl(Apart)] static int Marshalled() => Parent(""); // marshalled
    [MethodImpl(Apart)] static int SameSignature() => getuid("");
    [MethodImpl(Apart)] static int Blittable() => geteuid(); // blittable
    [MethodImpl(Apart)] static int Generated() => gettid() + sched_getcpu("");
    [MethodImpl(Apart)] static int InLibrary() => Libc.getpagesize();
    [MethodImpl(Apart)] static int Delegate() => new Func<int>(getegid)();

    static int Wrapper() => getgid();
    [MethodImpl(Apart)] static int Wrapped() => Wrapper();

    static MethodInfo Find(string name) =>
        typeof(NativeCalls).GetMethod(name, BindingFlags.NonPublic | BindingFlags.Static);

    [MethodImpl(Apart)]
    static object Reflected() => Find("rand").Invoke(null, new object[] { "", true });

    [MethodImpl(Apart)]
    static int Dynamic() => Expression.Lambda<Func<int>>(Expression.Call(Find("getpgrp"))).Compile()();

    static MethodBuilder Declare(TypeBuilder type, string name, params Type[] parameters)
    {
        MethodBuilder import = type.DefinePInvokeMethod(name, "libc", Static, CallingConventions.Standard,
            typeof(int), parameters, CallingConvention.Cdecl, CharSet.Ansi);
        import.SetImplementationFlags(MethodImplAttributes.PreserveSig);
        return import;
    }

    [MethodImpl(Apart)]
    static object EmittedDeclaration()
    {
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new("Declaration"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Declaration").DefineType("Declaration", TypeAttributes.Public);
        Declare(type, "getdtablesize", typeof(string));
        return type.CreateType().GetMethod("getdtablesize").Invoke(null, new object[] { "" });
    }

    [MethodImpl(Apart)]
    static object EmittedCall()
    {
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new("Call"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Call").DefineType("Call", TypeAttributes.Public);
        ILGenerator il = type.DefineMethod("Run", Static, typeof(int), null).GetILGenerator();
        il.Emit(OpCodes.Call, Declare(type, "clock"));
        il.Emit(OpCodes.Ret);
        return type.CreateType().GetMethod("Run").Invoke(null, null);
    }

    [MethodImpl(Apart)]
    static object EmittedGlobal()
    {
        ModuleBuilder module = AssemblyBuilder
            .DefineDynamicAssembly(new("Global"), AssemblyBuilderAccess.Run).DefineDynamicModule("Global");
        module.DefinePInvokeMethod("random", "libc", Static, CallingConventions.Standard, typeof(int),
            null, CallingConvention.Cdecl, CharSet.Ansi).SetImplementationFlags(MethodImplAttributes.PreserveSig);
        module.CreateGlobalFunctions();
        return module.GetMethod("random").CreateDelegate<Func<int>>()();
    }

    [MethodImpl(Apart)]
    static object InMemory(string path) =>
        Assembly.Load(File.ReadAllBytes(path)).GetType("Libc").GetMethod("Yield").Invoke(null, null);

    static void Main(string[] args)
    {
        AssemblyLoadContext.Default.Resolving += (context, _) => context.LoadFromAssemblyPath(args[0]);
        Marshalled();
        SameSignature();
        Blittable();
        Generated();
        InLibrary();
        Delegate();
        Wrapped();
        Reflected();
        Dynamic();
        EmittedDeclaration();
        EmittedCall();
        EmittedGlobal();
        InMemory(args[0]);
    }
}
