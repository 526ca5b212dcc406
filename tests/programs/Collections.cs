// Causes collections of every sort, then prints how many the runtime counted.
using System;

static class Collections
{
    static object sink;

    static void Main()
    {
        Print();
        for (int generation = 0; generation <= 2; generation++)
            for (int i = 0; i < 5 - generation; i++) GC.Collect(generation);
        for (int i = 0; i < 3; i++)
        {
            GC.Collect(2, GCCollectionMode.Forced, blocking: false);
            for (int before = GC.CollectionCount(0); GC.CollectionCount(0) < before + 3;) sink = new byte[1000];
        }
        for (int before = GC.CollectionCount(2); GC.CollectionCount(2) < before + 2;) sink = new byte[1_000_000];
        // A growing heap brings on background collections, which open with a young one.
        var kept = new object[100_000];
        for (int i = 0; i < kept.Length; i++) kept[i] = new byte[1000];
        GC.Collect(); // waits for a background collection, and leaves room for the rest
        Print();
    }

    static void Print() =>
        Console.WriteLine($"all={GC.CollectionCount(0)} older={GC.CollectionCount(1)} full={GC.CollectionCount(2)}");
}
