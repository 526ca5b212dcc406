// Like Storm, on one thread, but each tree calls methods and reads fields, as a mapper's does. So
// its IL has tokens to name, and its machine code has calls.
// Usage: CallStorm [N = 3000]
// Right answer: exactly N lambdas with N distinct bodies; sum = N * (N + 11) / 2.
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;

public class Order
{
    public int Quantity = 1;
    public List<string> Tags = new() { "gift", "rush" };
    public string Customer { get; set; } = "Ada";
}

public static class CallStorm
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Total(int first, int second) => first + second;

    static int CompileOne(int i, Order order)
    {
        var x = Expression.Parameter(typeof(Order), "x");
        var tags = Expression.Property(Expression.Field(x, nameof(Order.Tags)), "Count");
        var letters = Expression.Property(Expression.Property(x, nameof(Order.Customer)), "Length");
        var quantity = Expression.Add(Expression.Field(x, nameof(Order.Quantity)), Expression.Constant(i));
        var total = Expression.Call(((Func<int, int, int>)Total).Method, Expression.Add(tags, letters), quantity);
        return Expression.Lambda<Func<Order, int>>(total, x).Compile()(order);
    }

    static void Main(string[] args)
    {
        int count = args.Length > 0 ? int.Parse(args[0]) : 3000;
        var order = new Order();
        long sum = 0;
        for (int i = 0; i < count; i++) sum += CompileOne(i, order);
        for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        Console.WriteLine($"compiled={count} sum={sum}");
    }
}
