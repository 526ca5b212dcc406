// Prints its pid. For each line of input it calls Prices.Net 1,000 times through each of two
// callers, into which it was inlined ahead of time, and prints the sum and the code that held it.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

Console.WriteLine(Environment.ProcessId);
while (Console.ReadLine() != null) Console.WriteLine(Driver.Round());

static class Driver
{
    public static string Host;

    [MethodImpl(NoInlining)]
    public static int Look() { Host = new StackFrame(1).GetMethod().Name; return 0; }

    [MethodImpl(NoInlining)]
    public static string Round()
    {
        long sum = 0;
        for (int i = 999; i >= 0; i--) sum += Till<long>.Ring(i) + Basket.Total(i);
        return $"{sum} {Host}";
    }
}

static class Prices
{
    [MethodImpl(AggressiveInlining)] public static int Net(int x) => x == 0 ? Driver.Look() + 1 : x * 2;
}

static class Basket
{
    [MethodImpl(AggressiveInlining)] static int Line(int x) => Prices.Net(x) + 1;
    [MethodImpl(NoInlining)] public static int Total(int x) => Line(x) + 1;
}

static class Till<T>
{
    [MethodImpl(NoInlining)] public static int Ring(int x) => Prices.Net(x) + 3;
}

// For when ProbeTargets.cs loads this assembly.
namespace Plugin
{
    static class Entry
    {
        public static string Work(int unused) => Driver.Round();
    }
}
