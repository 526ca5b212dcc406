using System.Linq.Expressions;
using System.Runtime.CompilerServices;
using Dapper;
using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;

static class Store
{
    public static readonly SqliteConnection Connection = Open();

    static SqliteConnection Open()
    {
        var connection = new SqliteConnection("Data Source=:memory:");
        connection.Open();
        using var command = connection.CreateCommand();
        command.CommandText = """
            create table Orders (Id integer primary key, Quantity integer not null, Customer text);
            with recursive Ids(Id) as (select 0 union all select Id + 1 from Ids where Id < 999)
            insert into Orders select Id, Id % 7, 'Ada' from Ids;
            """;
        command.ExecuteNonQuery();
        return connection;
    }
}

static class DapperOrders
{
    // Dapper generates a parameter writer for each text, and evicts only those used once.
    public static long PasteValue(int request)
    {
        string sql = $"select * from Orders where Id = {request} and Customer = @customer";
        long quantity = 0;
        for (int use = 0; use < 2; use++)
            quantity += Store.Connection.QuerySingle<Order>(sql, new { customer = "Ada" }).Quantity; // site: dapper
        return quantity;
    }

    public static long PassParameter(int request)
    {
        const string sql = "select * from Orders where Id = @request and Customer = @customer";
        long quantity = 0;
        for (int use = 0; use < 2; use++)
            quantity += Store.Connection.QuerySingle<Order>(sql, new { request, customer = "Ada" }).Quantity;
        return quantity;
    }
}

class ShopContext : DbContext
{
    public DbSet<Order> Orders => Set<Order>();

    protected override void OnConfiguring(DbContextOptionsBuilder options) => options.UseSqlite(Store.Connection);
}

static class EfOrders
{
    public static long BakeConstant(int request)
    {
        var order = Expression.Parameter(typeof(Order), "order");
        var hasId = Expression.Equal(Expression.Property(order, nameof(Order.Id)), Expression.Constant(request));
        var filter = Expression.Lambda<Func<Order, bool>>(hasId, order);
        using var shop = new ShopContext();
        var orders = shop.Orders.AsNoTracking();
        return orders.SingleOrDefault(filter)?.Quantity ?? 0; // site: efcore
    }

    public static long PassParameter(int request)
    {
        using var shop = new ShopContext();
        return shop.Orders.AsNoTracking().Single(order => order.Id == request).Quantity;
    }

    public static long FailInProjection(int request)
    {
        using var shop = new ShopContext();
        try
        {
            return shop.Orders.Select(order => new { order.Id, Price = UnitPrice(order.Quantity) }).ToList().Count; // site: projection
        }
        catch (DivideByZeroException e)
        {
            Console.WriteLine(e.StackTrace.Split('\n').First(frame => frame.Contains("lambda_method")));
            return 0;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int UnitPrice(int quantity) => 1000 / quantity;
}
