// A day at a small shop. Like most services, it generates more code than its authors think.
using System.Text.Json;
using Shop;

var catalog = Catalog.Generate(count: 2_000);

// There are only 12 different searches, and each one's filter is meant to be compiled once.
var bestSellers = new Tally<Category>();
var baskets = new List<Product[]>();
for (int customer = 0; customer < 500; customer++)
{
    var search = new Search((Category)(customer % 4), MaxCents: 2_500 * (1 + customer % 3));
    var basket = catalog.Where(search.ToFilter()).Skip(customer % 10).Take(5).ToArray();
    baskets.Add(basket);
    foreach (var product in basket)
        bestSellers.Add(product.Category, product.Cents);
    Thread.Sleep(5); // until the next customer comes
}

var summary = new Summary(
    Orders: baskets.Count,
    BestCategory: bestSellers.Largest().ToString(),
    RevenueCents: baskets.Sum(basket => basket.Sum(product => (long)product.Cents)),
    ForecastCents: Forecast.Revenue(catalog, visits: 20_000_000));
Console.WriteLine(JsonSerializer.Serialize(summary));

namespace Shop
{
    record Summary(int Orders, string BestCategory, long RevenueCents, long ForecastCents);
}
