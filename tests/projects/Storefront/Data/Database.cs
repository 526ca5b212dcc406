using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;

namespace Storefront.Data;

public sealed class Database : IDisposable
{
    public const string ConnectionString = "Data Source=shop;Mode=Memory;Cache=Shared";

    // A database in memory lasts as long as one connection to it is open.
    private readonly SqliteConnection _keeper = new(ConnectionString);

    public SqliteConnection Connect() => new(ConnectionString);

    public void Seed()
    {
        _keeper.Open();
        using var command = _keeper.CreateCommand();
        command.CommandText = """
            create table Products (Id integer primary key, Sku text, Name text, Cents integer);
            insert into Products values
                (1, 'TEA-001', 'Green tea', 450), (2, 'MUG-002', 'Mug', 900), (3, 'POT-003', 'Teapot', 2400);
            create table Stock (ProductId integer primary key, Units integer);
            insert into Stock values (1, 120), (2, 35), (3, 4);
            """;
        command.ExecuteNonQuery();
    }

    public void Dispose() => _keeper.Dispose();
}

public class ShopContext(DbContextOptions<ShopContext> options) : DbContext(options)
{
    public DbSet<Product> Products => Set<Product>();
}
