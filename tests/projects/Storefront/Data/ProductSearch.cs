using System.Linq.Expressions;
using Microsoft.EntityFrameworkCore;

namespace Storefront.Data;

public interface IProductSearch
{
    Task<List<Product>> CheaperThanAsync(int cents);
    Task<List<Product>> AtLeastAsync(string field, int value);
}

public class ProductSearch(ShopContext db) : IProductSearch
{
    public async Task<List<Product>> CheaperThanAsync(int cents)
    {
        return await db.Products.AsNoTracking().Where(p => p.Cents < cents).ToListAsync(); // advised: efcore
    }

    public async Task<List<Product>> AtLeastAsync(string field, int value)
    {
        var query = db.Products.AsNoTracking().Where(AtLeast(field, value));
        return await query.ToListAsync(); // misuse: efcore
    }

    // A constant is part of the query's cache key, so each value is a new query.
    private static Expression<Func<Product, bool>> AtLeast(string field, int value)
    {
        var product = Expression.Parameter(typeof(Product), "p");
        var test = Expression.GreaterThanOrEqual(Expression.Property(product, field), Expression.Constant(value));
        return Expression.Lambda<Func<Product, bool>>(test, product);
    }
}
