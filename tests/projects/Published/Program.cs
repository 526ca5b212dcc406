// Published self-contained, as a single file and with Native AOT.
using System;
using System.Linq;
using System.Linq.Expressions;

namespace Shop;

struct Item
{
    public int Price;
}

static class Till
{
    static int Total(Item[] items) => items.Select(item => item.Price).Sum();

    static void Main()
    {
        Expression<Func<int, int>> twice = x => 2 * x;
        int total = twice.Compile()(Total([new Item { Price = 21 }]));
        Console.WriteLine($"{total} on {Environment.Version.Major}");
    }
}
