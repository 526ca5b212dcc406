// A web service on EF Core that sends itself requests, in another order and number for each seed.
// Usage: Audited SEED [ADDITION], where ADDITION says how generated code comes to read a file.
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;

const string Database = "Data Source=shop;Mode=Memory;Cache=Shared";
var random = new Random(int.Parse(args[0]));
var label = Labels.Compile(args.ElementAtOrDefault(1));

using var keepsDatabase = new SqliteConnection(Database);
keepsDatabase.Open();

var builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
builder.WebHost.UseUrls("http://127.0.0.1:0");
builder.Services.AddDbContext<Shop>(options => options.UseSqlite(Database));
await using var app = builder.Build();
app.MapGet("/order/{id}", (int id, Shop shop) => shop.Orders.SingleAsync(order => order.Id == id));
app.MapGet("/large/{least}", (int least, Shop shop) =>
    shop.Orders.Where(order => order.Quantity >= least).Select(order => new { order.Id, order.Customer }).ToListAsync());
app.MapGet("/total/{id}", (int id, Shop shop) => shop.Orders.Where(order => order.Id <= id).SumAsync(order => order.Quantity));

using (var scope = app.Services.CreateScope())
{
    var shop = scope.ServiceProvider.GetRequiredService<Shop>();
    shop.Database.EnsureCreated();
    shop.Orders.AddRange(Enumerable.Range(1, 9).Select(id => new Order { Id = id, Quantity = id, Customer = "Ada" }));
    shop.SaveChanges();
}

await app.StartAsync();
using var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new Uri(app.Urls.Single()) };
string[] routes = ["order", "large", "total"];
for (int rounds = random.Next(5, 12); rounds > 0; rounds--)
{
    random.Shuffle(routes);
    await Task.WhenAll(routes.Select(route => client.GetStringAsync($"/{route}/{random.Next(1, 10)}")));
}
await app.StopAsync();
Console.WriteLine(label("note.txt"));

class Order
{
    public int Id { get; set; }
    public int Quantity { get; set; }
    public string Customer { get; set; }
}

class Shop(DbContextOptions<Shop> options) : DbContext(options)
{
    public DbSet<Order> Orders => Set<Order>();
}

static class Labels
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Func<string, string> Compile(string addition)
    {
        var read = typeof(File).GetMethod("ReadAllText", [typeof(string)]);
        var inner = new DynamicMethod("Inner", typeof(string), [typeof(string)], typeof(Labels));
        var il = inner.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        if (addition == "nested")
            il.Emit(OpCodes.Call, read);
        il.Emit(OpCodes.Ret);

        var outer = new DynamicMethod("Label", typeof(string), [typeof(string)], typeof(Labels));
        il = outer.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Call, inner);
        if (addition == "direct")
            il.Emit(OpCodes.Call, read);
        if (addition == "inlined")
            il.Emit(OpCodes.Call, typeof(Labels).GetMethod(nameof(Read)));
        il.Emit(OpCodes.Ret);
        return outer.CreateDelegate<Func<string, string>>();
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static string Read(string path) => File.ReadAllText(path);
}
