// Does, on each line of input, what must not wait for the agent's writes. It answers with a number.
//   prepare  makes 3,000 dynamic methods, and runs the other steps' code once
//   compile  has one thread compile a method, and another fail to, without waiting for them
//   collect  drops the methods, and collects 1,500 times; answers with how many collections there were
using System;
using System.Collections.Generic;
using System.Reflection.Emit;
using System.Threading;

static class Stalled
{
    static readonly List<Action> kept = new();

    static Action Make(string name, OpCode only)
    {
        var method = new DynamicMethod(name, null, null);
        method.GetILGenerator().Emit(only);
        return method.CreateDelegate<Action>();
    }

    static void Succeed() => Make("late", OpCodes.Ret)();

    static void Fail()
    {
        try { Make("broken", OpCodes.Pop)(); }
        catch (InvalidProgramException) { }
    }

    static void Compile()
    {
        new Thread(Fail).Start();
        Thread.Sleep(200);
        new Thread(Succeed).Start();
    }

    static void Collect(int times)
    {
        kept.Clear();
        for (int i = 0; i < times; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
    }

    static void Prepare()
    {
        Compile();
        Thread.Sleep(100);
        Collect(3);
        for (int i = 0; i < 3000; i++) kept.Add(Make("dropped", OpCodes.Ret));
        kept.ForEach(action => action());
    }

    static void Main()
    {
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine(GC.CollectionCount(0)))
        {
            if (line == "prepare") Prepare();
            if (line == "compile") Compile();
            if (line == "collect") Collect(1500);
        }
    }
}
