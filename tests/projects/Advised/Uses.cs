using System.Dynamic;
using System.Globalization;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;
using System.Xml.Serialization;
using AutoMapper;
using Castle.DynamicProxy;
using CsvHelper;
using Dapper;
using FluentValidation;
using HandlebarsDotNet;
using Mapster;
using Microsoft.CodeAnalysis.CSharp.Scripting;
using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;
using Newtonsoft.Json;
using Newtonsoft.Json.Serialization;

public interface IPriced
{
    int Price();
}

public class Order : IPriced
{
    public int Id { get; set; }
    public string Name { get; set; } = "tea";
    public DayOfWeek Day { get; set; }

    public int Price() => Id;
}

public class Invoice
{
    public int Id { get; set; }
    public string Name { get; set; }
}

static class Tariff
{
    public static int Price() => 450;
}

class Shop(SqliteConnection connection) : DbContext
{
    public DbSet<Order> Orders => Set<Order>();

    protected override void OnConfiguring(DbContextOptionsBuilder options) => options.UseSqlite(connection);
}

class OrderValidator : AbstractValidator<Order>
{
    public OrderValidator() => RuleFor(order => order.Name.Count()).GreaterThan(0).WithName("Name");
}

class IdBinder() : GetMemberBinder("Id", ignoreCase: false)
{
    public override DynamicMetaObject FallbackGetMember(DynamicMetaObject target, DynamicMetaObject error) =>
        new(Expression.Constant(1, typeof(object)), BindingRestrictions.GetTypeRestriction(target.Expression, target.LimitType));
}

// Each title is that of an entry in src/analysis/findings/advice.ini.
static class Uses
{
    static readonly CultureInfo Culture = CultureInfo.InvariantCulture;
    static readonly Order One = new() { Id = 1 };
    static readonly Order[] Several = [One];
    static readonly Dictionary<string, object> Made = [];
    static readonly Lazy<Shop> Database = new(() =>
    {
        var connection = new SqliteConnection("Data Source=:memory:");
        connection.Open();
        var shop = new Shop(connection);
        shop.Database.EnsureCreated();
        return shop;
    });

    static T Once<T>(Func<T> make, [CallerArgumentExpression(nameof(make))] string key = null) =>
        (T)(Made.TryGetValue(key, out var made) ? made : Made[key] = make());

    static void MatchTable(RegexOptions options)
    {
        var random = new Random(1);
        string[] parts = [@"\d+", @"(\w+)", @"[ /]", @"(?:\.\d+)?", @".*?", @"\s*", @"([^;]+);"];
        string Pattern() => string.Concat(Enumerable.Range(0, 3).Select(_ => $"{parts[random.Next(parts.Length)]}w{random.Next(1000)}"));
        var table = Once(() => Enumerable.Range(0, 300).Select(_ => new Regex(Pattern(), options)).ToList());
        table.ForEach(rule => rule.IsMatch("agent 1.0 (a system; an engine) w12"));
    }

    static Expression<Func<Order, bool>> Above(int id)
    {
        var order = Expression.Parameter(typeof(Order));
        return Expression.Lambda<Func<Order, bool>>(
            Expression.GreaterThan(Expression.Property(order, nameof(Order.Id)), Expression.Constant(id)), order);
    }

    static Regex Sku() => new(@"^TEA-\d+$", RegexOptions.Compiled);

    static IMapper Mapper() => new MapperConfiguration(c => c.CreateMap<Order, Invoice>()).CreateMapper();

    static JsonSerializerOptions Options() => new() { Converters = { new JsonStringEnumConverter() } };

    static JsonSerializerSettings Settings(IContractResolver resolver) => new() { ContractResolver = resolver };

    static XmlSerializer Xml() => new(typeof(Order), new XmlRootAttribute("order"));

    static CsvReader Reader() => new(new StringReader("Id,Name\n1,tea"), Culture);

    static Invoice ReadByHand(CsvReader csv) =>
        csv.Read() && csv.Read() ? new() { Id = csv.GetField<int>(0), Name = csv.GetField(1) } : null;

    static CallSite<Func<CallSite, object, object>> Site() => CallSite<Func<CallSite, object, object>>.Create(new IdBinder());

    static object Call(CallSite<Func<CallSite, object, object>> site) => site.Target(site, One);

    static MethodInfo Price() => typeof(Tariff).GetMethod(nameof(Tariff.Price));

    static object[] InvokeTwice(MethodInfo method) => [method.Invoke(null, null), method.Invoke(null, null)];

    public static readonly (string Title, Action<int> Wrong, Action<int> Advised)[] All =
    [
        ("Regex: a table", _ => MatchTable(RegexOptions.Compiled), _ => MatchTable(RegexOptions.None)),
        ("Regex", _ => Sku().IsMatch("TEA-1"), _ => Once(Sku).IsMatch("TEA-1")),
        ("AutoMapper", _ => Mapper().Map<Invoice>(One), _ => Once(Mapper).Map<Invoice>(One)),
        ("Mapster", _ => One.Adapt<Invoice>(new TypeAdapterConfig()), _ => One.Adapt<Invoice>(Once(() => new TypeAdapterConfig()))),
        ("System.Text.Json",
            _ => System.Text.Json.JsonSerializer.Serialize(One, Options()),
            _ => System.Text.Json.JsonSerializer.Serialize(One, Once(Options))),
        ("Reflection", _ => InvokeTwice(Price()), _ => InvokeTwice(Once(Price))),
        ("Newtonsoft.Json",
            _ => JsonConvert.SerializeObject(One, Settings(new DefaultContractResolver())),
            _ => JsonConvert.SerializeObject(One, Settings(Once(() => new DefaultContractResolver())))),
        ("CsvHelper: reading", _ => Reader().GetRecords<Invoice>().ToList(), _ => ReadByHand(Reader())),
        ("CsvHelper: writing",
            _ => new CsvWriter(TextWriter.Null, Culture).WriteRecord(One),
            _ => new CsvWriter(TextWriter.Null, Culture).WriteField(One.Id)),
        ("FluentValidation", _ => new OrderValidator().Validate(One), _ => Once(() => new OrderValidator()).Validate(One)),
        ("Handlebars", _ => Handlebars.Compile("{{Name}}")(One), _ => Once(() => Handlebars.Compile("{{Name}}"))(One)),
        ("AsQueryable", id => Several.AsQueryable().Where(o => o.Id > id).ToList(), id => Several.Where(o => o.Id > id).ToList()),
        ("dynamic", _ => Call(Site()), _ => Call(Once(Site))),
        ("Roslyn scripting",
            _ => CSharpScript.EvaluateAsync<int>("6 * 7").Wait(),
            _ => Once(() => CSharpScript.Create<int>("Id * 7", globalsType: typeof(Order)).CreateDelegate())(One).Wait()),
        ("XmlSerializer", _ => Xml().Serialize(TextWriter.Null, One), _ => Once(Xml).Serialize(TextWriter.Null, One)),
        ("Castle",
            _ => new ProxyGenerator().CreateInterfaceProxyWithTarget<IPriced>(One).Price(),
            _ => Once(() => new ProxyGenerator()).CreateInterfaceProxyWithTarget<IPriced>(One).Price()),
        ("EF Core", id => Database.Value.Orders.Where(Above(id)).ToList(), id => Database.Value.Orders.Where(o => o.Id > id).ToList()),
        ("Dapper",
            id => Database.Value.Database.GetDbConnection().Query<int>($"select {id} + @more", new { more = 1 }),
            id => Database.Value.Database.GetDbConnection().Query<int>("select @id + @more", new { id, more = 1 })),
    ];
}
