// Compiles and keeps dynamic methods, prints "ready", and waits for its input to end.
// The argument is how many are named kept_N. Those named shape_N have signatures of every form.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Resident
{
    static readonly List<DynamicMethod> Kept = new();
    // Held, so that the stub that invokes it is not collected.
    static readonly MethodInfo Describe =
        typeof(DynamicMethod).GetMethod("GetMethodDescriptor", BindingFlags.NonPublic | BindingFlags.Instance);

    static readonly Type[][] Shapes =
    {
        new[] { typeof(void) },
        new[] { typeof(bool), typeof(int), typeof(string) },
        new[] { typeof(object), typeof(sbyte), typeof(byte), typeof(short), typeof(ushort), typeof(uint), typeof(char) },
        new[] { typeof(double), typeof(long), typeof(ulong), typeof(float), typeof(nint), typeof(nuint), typeof(decimal) },
        new[] { typeof(int[]), typeof(string[][]), typeof(int[,]), typeof(Guid[]) },
        new[] { typeof(void), typeof(int).MakeByRefType(), typeof(byte).MakePointerType(), typeof(Uri).MakeByRefType() },
        new[] { typeof(List<int>), typeof(Dictionary<string, List<Uri>>), typeof(int?), typeof(ReadOnlySpan<char>) },
        new[] { typeof(DayOfWeek), typeof(Environment.SpecialFolder), typeof(List<int>.Enumerator) },
    };

    [DllImport("libc")] static extern nint strlen(string text); // needs an IL stub before .NET 11
    delegate nint Length(string text); // on all versions

    static void Main(string[] args)
    {
        for (int i = args.Length > 0 ? int.Parse(args[0]) : 0; i > 0; i--)
            Keep("kept_" + i, typeof(int));
        for (int i = 0; i < Shapes.Length; i++)
            Keep("shape_" + i, Shapes[i]);
        strlen("");
        Marshal.GetDelegateForFunctionPointer<Length>(NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "strlen"))("");
        GC.KeepAlive(Console.In); // so that nothing is left to load or open after "ready"
        Console.WriteLine("ready");
        Console.In.ReadToEnd();
    }

    static void Keep(string name, params Type[] types)
    {
        var method = new DynamicMethod(name, types[0], types[1..]);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldnull);
        il.Emit(OpCodes.Throw);
        // No delegate type fits every shape, so compile it by its handle.
        RuntimeHelpers.PrepareMethod((RuntimeMethodHandle)Describe.Invoke(method, null));
        Kept.Add(method);
    }
}
