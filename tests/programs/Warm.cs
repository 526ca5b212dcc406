// Code that was optimised before an attach, and so holds copies of the methods that the agent hooks.
// Each mode prints "warm" when it is ready, and runs until it is killed.
//   calls  calls Warm.Leak and Warm.Churn over and over
//   table  fills a table first, so that Main is replaced on the stack with Warm.Churn inlined
//   loop   makes dynamic methods in a loop that never returns, and keeps them
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq.Expressions;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;

static class Warm
{
    class Node { public Node Next; }

    static readonly List<object> kept = new();
    static readonly Expression<Func<int, int>> Plus = x => x + 1, Times = x => x * 2;
    static Node[] table;

    [MethodImpl(MethodImplOptions.NoInlining)] static void Leak() => kept.Add(Plus.Compile()); // leaks
    [MethodImpl(MethodImplOptions.NoInlining)] static int Churn() => Times.Compile()(1) + 1; // churns
    static int ChurnInline() => Times.Compile()(1); // churns inline

    static void Calls()
    {
        // The runtime optimises in rounds, each after 100 ms in which nothing new was called.
        for (var clock = Stopwatch.StartNew(); clock.ElapsedMilliseconds < 2000; Thread.Sleep(1)) { Leak(); Churn(); }
        Console.WriteLine("warm");
        for (;; Thread.Sleep(5)) { Leak(); Churn(); }
    }

    static void Table()
    {
        table = new Node[5000];
        for (int i = 0; i < table.Length; i++)
            for (int j = 0; j < 20; j++) table[i] = new Node { Next = table[i] };
        Console.WriteLine("warm");
        for (;; Thread.Sleep(5)) ChurnInline(); // churns in the loop
    }

    static void Loop()
    {
        for (long made = 1;; made++)
        {
            var method = new DynamicMethod("m", null, null); // makes
            if (made == 300_000) Console.WriteLine("warm");
            if (made < 300_000) continue;
            method.GetILGenerator().Emit(OpCodes.Ret);
            var action = method.CreateDelegate<Action>();
            kept.Add(action);
            action(); // first uses
            Thread.Sleep(5);
        }
    }

    static void Main(string[] args)
    {
        if (args[0] == "calls") Calls();
        if (args[0] == "table") Table();
        if (args[0] == "loop") Loop();
    }
}
