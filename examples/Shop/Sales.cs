namespace Shop;

// With a value type as its key, this gets machine code of its own, and so does its dictionary.
class Tally<TKey> where TKey : notnull
{
    readonly Dictionary<TKey, long> totals = [];

    public void Add(TKey key, long amount) => totals[key] = totals.GetValueOrDefault(key) + amount;

    public TKey Largest() => totals.MaxBy(entry => entry.Value).Key;
}

static class Forecast
{
    // Called once, and hot: the runtime compiles it again while the loop runs.
    public static long Revenue(Product[] catalog, int visits)
    {
        var random = new Random(Seed: 2);
        long cents = 0;
        for (int visit = 0; visit < visits; visit++)
        {
            var product = catalog[random.Next(catalog.Length)];
            if (random.Next(20_000) > product.Cents)
                cents += product.Cents;
        }
        return cents;
    }
}
