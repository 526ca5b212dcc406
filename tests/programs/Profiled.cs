// Awkward names in creator stacks, a secret, a failure, and generated code that keeps a CPU busy.
// Usage: Profiled SPINS. C# cannot give a site an awkward name, so a test writes one over the dll's.
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

public static class Profiled
{
    const MethodImplOptions Whole = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;
    static readonly List<object> Kept = new();

    static void Main(string[] args)
    {
        foreach (string name in new[]
        {
            "<b>\"it's\"</b> \\ %s", "=1+1", "a;b 7", "line\r\nforged 9", "\u001b[2J\u202e", "lone\ud800",
        })
        {
            var type = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Made"), AssemblyBuilderAccess.Run)
                .DefineDynamicModule("Made").DefineType("Made");
            var caller = type.DefineMethod(name, MethodAttributes.Public | MethodAttributes.Static);
            caller.SetImplementationFlags(MethodImplAttributes.NoInlining | MethodImplAttributes.NoOptimization);
            var il = caller.GetILGenerator();
            il.Emit(OpCodes.Ldstr, name);
            il.Emit(OpCodes.Call, typeof(Profiled).GetMethod(nameof(Make)));
            il.Emit(OpCodes.Ret);
            type.CreateType().GetMethods(BindingFlags.Public | BindingFlags.Static)[0].CreateDelegate<Action>()();
        }
        Kept.Add(new Regex("hunter2-[0-9]+", RegexOptions.Compiled));
        ((Regex)Kept[^1]).IsMatch("hunter2-1");
        Fail();
        Spinner()(long.Parse(args[0]));
        NameToBeOverwrittenInTheDll()(long.Parse(args[0]));
    }

    [MethodImpl(Whole)]
    public static void Make(string name)
    {
        var method = new DynamicMethod(name, typeof(string), Type.EmptyTypes);
        method.GetILGenerator().Emit(OpCodes.Ldstr, "hunter2");
        method.GetILGenerator().Emit(OpCodes.Ret);
        Kept.Add(method);
        method.CreateDelegate<Func<string>>()();
    }

    [MethodImpl(Whole)]
    static void Fail()
    {
        var method = new DynamicMethod("Broken", typeof(int), Type.EmptyTypes);
        method.GetILGenerator().Emit(OpCodes.Add);
        method.GetILGenerator().Emit(OpCodes.Ret);
        try { method.CreateDelegate<Func<int>>()(); }
        catch (InvalidProgramException) { }
    }

    [MethodImpl(Whole)]
    static Action<long> Spinner()
    {
        var spin = Countdown().Compile(); // site: spinner
        Kept.Add(spin);
        return spin;
    }

    [MethodImpl(Whole)]
    static Action<long> NameToBeOverwrittenInTheDll()
    {
        var spin = Countdown().Compile(); // site: awkward
        Kept.Add(spin);
        return spin;
    }

    static Expression<Action<long>> Countdown()
    {
        var left = Expression.Parameter(typeof(long));
        var done = Expression.Label();
        var isDone = Expression.LessThan(Expression.PreDecrementAssign(left), Expression.Constant(0L));
        var loop = Expression.Loop(Expression.IfThen(isDone, Expression.Break(done)), done);
        return Expression.Lambda<Action<long>>(loop, left);
    }
}
