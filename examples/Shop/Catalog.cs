using System.Linq.Expressions;
using System.Text.RegularExpressions;

namespace Shop;

enum Category { Books, Garden, Kitchen, Toys }

record Product(string Sku, Category Category, int Cents);

static class Catalog
{
    static readonly Regex ValidSku = new(@"^[A-Z]{3}-\d{4}$", RegexOptions.Compiled);

    public static Product[] Generate(int count)
    {
        var random = new Random(Seed: 1);
        return Enumerable.Range(0, count)
            .Select(number => Describe(number, (Category)random.Next(4), random.Next(100, 10_000)))
            .Where(product => ValidSku.IsMatch(product.Sku))
            .ToArray();
    }

    static Product Describe(int number, Category category, int cents) =>
        new($"{category.ToString()[..3].ToUpperInvariant()}-{number:D4}", category, cents);
}

class Search(Category Category, int MaxCents)
{
    // The planted leak. Search is a class, so two equal searches are two keys: this cache never
    // hits, and keeps every filter for good. Making Search a record mends it.
    static readonly Dictionary<Search, Func<Product, bool>> Filters = [];

    public Func<Product, bool> ToFilter()
    {
        if (!Filters.TryGetValue(this, out var filter))
            Filters[this] = filter = ToExpression().Compile();
        return filter;
    }

    Expression<Func<Product, bool>> ToExpression()
    {
        var product = Expression.Parameter(typeof(Product), "product");
        var inCategory = Expression.Equal(
            Expression.Property(product, nameof(Product.Category)), Expression.Constant(Category));
        var affordable = Expression.LessThanOrEqual(
            Expression.Property(product, nameof(Product.Cents)), Expression.Constant(MaxCents));
        return Expression.Lambda<Func<Product, bool>>(Expression.AndAlso(inCategory, affordable), product);
    }
}
