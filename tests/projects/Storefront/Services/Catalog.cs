using System.Collections.Concurrent;
using System.Linq.Dynamic.Core;

namespace Storefront.Services;

public interface ICatalog
{
    Product Get(int id);
    List<Product> InCollection(string name);
    List<Product> Matching(string filter, params object[] values);
}

public class Catalog : ICatalog
{
    private static readonly Dictionary<string, string> Collections = new()
    {
        ["gifts"] = "Cents >= 900",
        ["bargains"] = "Cents < 500",
    };

    private readonly ConcurrentDictionary<string, Func<Product, bool>> _filters = new();

    private readonly List<Product> _products =
    [
        new() { Id = 1, Sku = "TEA-001", Name = "Green tea", Cents = 450 },
        new() { Id = 2, Sku = "MUG-002", Name = "Mug", Cents = 900 },
        new() { Id = 3, Sku = "POT-003", Name = "Teapot", Cents = 2400 },
    ];

    public Product Get(int id) => _products[id % _products.Count];

    public List<Product> InCollection(string name) =>
        _products.Where(_filters.GetOrAdd(Collections[name], Parse)).ToList();

    // A query over a list is compiled each time that it runs.
    public List<Product> Matching(string filter, params object[] values) =>
        _products.AsQueryable().Where(filter, values).ToList(); // misuse: dynamic-linq

    private static Func<Product, bool> Parse(string filter)
    {
        var lambda = DynamicExpressionParser.ParseLambda<Product, bool>(ParsingConfig.Default, false, filter);
        return lambda.Compile(); // advised: dynamic-linq
    }
}
