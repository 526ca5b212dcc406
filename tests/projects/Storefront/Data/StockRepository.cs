using Dapper;

namespace Storefront.Data;

public interface IStockRepository
{
    StockLevel? Find(int productId);
    IReadOnlyList<StockLevel> Below(int units);
}

public class StockRepository(Database database) : IStockRepository
{
    public StockLevel? Find(int productId)
    {
        const string sql = "select * from Stock where ProductId = @productId";
        using var connection = database.Connect();
        return connection.QuerySingleOrDefault<StockLevel>(sql, new { productId }); // advised: dapper
    }

    // Dapper compiles and keeps the code that binds parameters for each text of SQL.
    public IReadOnlyList<StockLevel> Below(int units) => Select($"Units < {units}");

    private List<StockLevel> Select(string condition, int pageSize = 20)
    {
        var sql = $"select * from Stock where {condition} limit @pageSize";
        using var connection = database.Connect();
        return connection.Query<StockLevel>(sql, new { pageSize }).AsList(); // misuse: dapper
    }
}
