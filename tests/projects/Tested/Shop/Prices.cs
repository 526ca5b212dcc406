// A sound cache. A test takes the lookup out, which makes it a leak.
using System.Linq.Expressions;

namespace Shop;

public static class Prices
{
    static readonly List<(int Discount, Func<int, int> Rule)> Rules = [];

    public static int Discounted(int price, int discount)
    {
        Func<int, int> rule = Rules.Find(known => known.Discount == discount).Rule;
        if (rule == null)
        {
            var full = Expression.Parameter(typeof(int));
            var body = Expression.Subtract(full, Expression.Constant(discount));
            rule = Expression.Lambda<Func<int, int>>(body, full).Compile();
            Rules.Add((discount, rule));
        }
        return rule(price);
    }
}
