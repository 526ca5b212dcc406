// Leaks compiled filters, each with a payload, beside a healthy table, some churn and many other
// objects. After a line of input, it clears the cache and prints by how much the heap fell.
// Usage: HeldBytes HOLDER LEAKED_AT_ONCE OTHER_OBJECTS LEAKING_SECONDS
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Threading;

namespace Shop;

class Item
{
    public Item Next;
    public string Name;
}

class Rule
{
    public Func<int, bool> Filter { get; init; }
    public byte[] Notes = new byte[2000];
}

static class Bare
{
    public static LinkedList<Rule> Rules;
}

static class PerType<T>
{
    public static readonly ConcurrentDictionary<int, Rule> Rules = new();
}

static class Search
{
    static readonly Dictionary<string, Func<int, bool>> Cache = new();
    static readonly List<Item> Catalog = new();
    static readonly Func<int, int>[] Table = new Func<int, int>[30];
    static string holder;
    static int count;

    static void ToFilter()
    {
        var payload = new byte[10_000];
        Expression<Func<int, bool>> tree = x => x > payload.Length + "a secret of the heap".Length;
        var filter = tree.Compile(); // site: leak
        if (holder == "dictionary")
            Cache[$"filter {count}"] = filter;
        else if (holder == "linked")
            (Bare.Rules ??= new()).AddLast(new Rule { Filter = filter });
        else
            PerType<Item>.Rules[count] = new Rule { Filter = filter };
        count++;
    }

    static int Evaluate(int number) => Expression.Lambda<Func<int>>(Expression.Constant(number)).Compile()(); // site: churn

    static void Fill(int others)
    {
        for (var i = 0; i < others / 2; i++)
            Catalog.Add(new Item { Name = $"customer {i}", Next = i > 0 ? Catalog[i - 1] : null });
        var x = Expression.Parameter(typeof(int));
        for (var i = 0; i < Table.Length; i++)
            Table[i] = Expression.Lambda<Func<int, int>>(Expression.Add(x, Expression.Constant(i)), x).Compile();
    }

    static void Main(string[] args)
    {
        holder = args[0];
        Fill(int.Parse(args[2]));
        for (var i = int.Parse(args[1]); i > 0; i--)
            ToFilter();
        Console.WriteLine("ready");
        for (var end = DateTime.UtcNow.AddSeconds(double.Parse(args[3])); DateTime.UtcNow < end; Thread.Sleep(10))
        {
            ToFilter();
            Evaluate(count);
        }
        if (Console.ReadLine() == "keep")
            return;
        var before = GC.GetTotalMemory(forceFullCollection: true);
        Cache.Clear();
        Cache.TrimExcess();
        Bare.Rules = null;
        PerType<Item>.Rules.Clear();
        Console.WriteLine($"filters={count} fall={before - GC.GetTotalMemory(forceFullCollection: true)}");
    }
}
