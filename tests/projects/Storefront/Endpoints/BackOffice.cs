using System.Globalization;
using System.Text.Json;
using System.Text.Json.Serialization;
using CsvHelper;

namespace Storefront.Endpoints;

public static class BackOffice
{
    private static readonly JsonSerializerOptions Readable = new()
    {
        WriteIndented = true,
        Converters = { new JsonStringEnumConverter() },
    };

    public static void MapBackOffice(this IEndpointRouteBuilder app)
    {
        var office = app.MapGroup("/office");
        office.MapGet("/stock/{id:int}", (int id, IStockRepository stock) => stock.Find(id));
        office.MapGet("/stock/below/{units:int}", (int units, IStockRepository stock) => stock.Below(units));
        office.MapGet("/orders/{id:int}", DumpOrder);
        office.MapGet("/close/{day:int}", CloseDay);

        // Each reader compiles its own code to make records.
        office.MapGet("/scan", (string row) =>
        {
            using var csv = new CsvReader(new StringReader($"Sku,Quantity,Cents\n{row}"), CultureInfo.InvariantCulture);
            var lines = csv.GetRecords<OrderLine>().ToList(); // misuse: csvhelper
            return lines.Sum(line => line.Quantity);
        });
    }

    private static string DumpOrder(int id, IOrderBook orders) =>
        JsonSerializer.Serialize(orders.Get(id), Readable); // advised: system-text-json

    // New options build their metadata anew. The accessors are shared until they have been unused
    // for a second, so it takes a rare request to compile them again.
    private static IResult CloseDay(int day, IOrderBook orders)
    {
        var date = DateOnly.FromDayNumber(day);
        var close = new DailyClose { Day = date, Weekday = date.DayOfWeek, Orders = 1, Gross = orders.Get(day).Total };
        var options = new JsonSerializerOptions { Converters = { new JsonStringEnumConverter() } };
        var json = JsonSerializer.Serialize(close, options); // misuse: system-text-json
        return Results.Text(json, "application/json");
    }
}
