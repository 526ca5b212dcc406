// Programs that a forced collection could harm, or that a collection could mislead about. Each mode
// prints "ready", and goes on until its input ends.
//   heap N      keeps N million objects, and compiles a lambda every 10 ms. At its end it prints the
//               runtime's own account of its pauses since "ready"
//   storm N     the same, but it compiles without rest
//   region      sits in a no-GC region; a line of input ends it
//   regions     opens and ends one region after another
//   background  drops 200 methods, lets one background collection end, and exits during the next
using System;
using System.Linq.Expressions;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;

static class Pauses
{
    class Node { public Node Next; }

    static Node[] heap;
    static volatile bool isOver;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Func<int, int> Compile() => ((Expression<Func<int, int>>)(x => x * 2)).Compile();

    // Links that lead all over the heap make it slow to mark.
    static void Fill(int millions)
    {
        var random = new Random(1);
        heap = new Node[millions * 1_000_000];
        for (int i = 0; i < heap.Length; i++) heap[i] = new Node();
        for (int i = 0; i < heap.Length; i++) heap[i].Next = heap[random.Next(heap.Length)];
        GC.Collect();
    }

    static void SayReady()
    {
        Console.WriteLine("ready");
        new Thread(() => { Console.In.ReadToEnd(); isOver = true; }).Start();
    }

    static void Heap(int millions, int restMs)
    {
        Fill(millions);
        Compile();
        var (full, paused) = (GC.CollectionCount(2), GC.GetTotalPauseDuration());
        for (SayReady(); !isOver; Thread.Sleep(restMs)) Compile()(1);
        Console.WriteLine($"full={GC.CollectionCount(2) - full} paused={(long)(GC.GetTotalPauseDuration() - paused).TotalNanoseconds}");
    }

    static void Region()
    {
        GC.TryStartNoGCRegion(10 << 20);
        Console.WriteLine("ready");
        Console.ReadLine();
        GC.EndNoGCRegion();
        Console.WriteLine("ended well");
        Console.ReadLine();
    }

    static void Regions()
    {
        for (SayReady(); !isOver; Thread.Sleep(1))
        {
            if (!GC.TryStartNoGCRegion(4 << 20)) throw new InvalidOperationException("no region");
            Thread.Sleep(1);
            GC.EndNoGCRegion();
        }
        Console.WriteLine("ended well");
    }

    static long Ended() => GC.GetGCMemoryInfo(GCKind.Background).Index;

    // Promoting objects brings on a background collection that opens with a young one.
    static void StartBackground()
    {
        for (int i = 0, before = GC.CollectionCount(2); before == GC.CollectionCount(2); i = (i + 1) % heap.Length)
            heap[i] = new Node { Next = new Node { Next = heap[i].Next?.Next == null ? null : new Node() } };
    }

    // Server GC seldom chooses a background collection by itself, so there the program asks for one.
    static void Background()
    {
        Action start = System.Runtime.GCSettings.IsServerGC
            ? () => GC.Collect(2, GCCollectionMode.Forced, blocking: false)
            : StartBackground;
        // The methods grow old before they are compiled, so that only a full collection frees them.
        var methods = new DynamicMethod[200];
        for (int i = 0; i < methods.Length; i++)
            (methods[i] = new DynamicMethod("dropped", null, null)).GetILGenerator().Emit(OpCodes.Ret);
        GC.Collect();
        Fill(4);
        for (int i = 0; i < methods.Length; i++, Thread.Sleep(5)) methods[i].CreateDelegate<Action>()();
        Array.Clear(methods);
        long ended = Ended();
        for (start(); Ended() == ended;) Thread.Sleep(10);
        Thread.Sleep(300);
        ended = Ended();
        start();
        Console.WriteLine($"full={GC.CollectionCount(2)} running={(Ended() == ended ? 1 : 0)}");
    }

    static void Main(string[] args)
    {
        if (args[0] == "heap") Heap(int.Parse(args[1]), 10);
        if (args[0] == "storm") Heap(int.Parse(args[1]), 0);
        if (args[0] == "region") Region();
        if (args[0] == "regions") Regions();
        if (args[0] == "background") Background();
    }
}
