#pragma warning disable CS0618 // BSON and schemas are obsolete here, but are much of the library
using System.Collections.Concurrent;
using System.Collections.Immutable;
using System.Data;
using System.Dynamic;
using System.Numerics;
using System.Runtime.Serialization;
using System.Text.RegularExpressions;
using System.Xml.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Bson;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;
using Newtonsoft.Json.Schema;
using Newtonsoft.Json.Serialization;

[Flags] enum Handling { None = 0, Fragile = 1, [EnumMember(Value = "keep-cold")] Cold = 2 }

record Line(string Sku, int Quantity, decimal? Price);

class Order
{
    [JsonProperty("id", Required = Required.Always)] public long Id = long.MinValue;
    public string Note = "é \"quoted\" <b>\n\u2028😀";
    public Handling Handling = Handling.Fragile | Handling.Cold;
    public DateTime Placed = new(2020, 2, 29, 1, 2, 3, 456, DateTimeKind.Utc);
    public DateTimeOffset Due = new(2021, 1, 1, 0, 0, 0, TimeSpan.FromHours(-5));
    public TimeSpan Window = TimeSpan.FromMinutes(90);
    public Guid Key = new("00112233-4455-6677-8899-aabbccddeeff");
    public Uri Link = new("urn:order:1");
    public byte[] Seal = { 0, 1, 254, 255 };
    public double[] Weights = { 0.1, -1e300, 5 };
    public int[,] Grid = { { 1, 2 }, { 3, 4 } };
    public List<Line> Lines = new() { new("a", 1, 9.99m), new("b", 2, null) };
    public SortedDictionary<string, float> Rates = new() { ["x"] = 1.5f };
    public (int, string) Pair = (1, "one");
    public Order Parent;
}

static class Serialisation
{
    static void Print(object value) => Console.WriteLine(value);

    static void RoundTrip<T>(T value, JsonSerializerSettings settings = null)
    {
        string text = JsonConvert.SerializeObject(value, settings);
        Print(text);
        Print(JsonConvert.SerializeObject(JsonConvert.DeserializeObject<T>(text, settings), settings));
    }

    static void Objects()
    {
        var order = new Order { Parent = new() };
        RoundTrip(order);
        RoundTrip(order, new()
        {
            Formatting = Formatting.Indented,
            TypeNameHandling = TypeNameHandling.All,
            PreserveReferencesHandling = PreserveReferencesHandling.Objects,
            DateFormatHandling = DateFormatHandling.MicrosoftDateFormat,
            StringEscapeHandling = StringEscapeHandling.EscapeNonAscii,
            TraceWriter = new MemoryTraceWriter(),
        });
        RoundTrip(order, new()
        {
            ContractResolver = new DefaultContractResolver { NamingStrategy = new SnakeCaseNamingStrategy() },
            Converters = { new StringEnumConverter(new KebabCaseNamingStrategy()), new UnixDateTimeConverter() },
            NullValueHandling = NullValueHandling.Ignore,
            ObjectCreationHandling = ObjectCreationHandling.Replace,
        });
        RoundTrip(BigInteger.Pow(7, 60));
        RoundTrip(ImmutableSortedSet.Create(3, 1, 2));
        RoundTrip(new ConcurrentDictionary<Handling, char> { [Handling.Cold] = 'c' });
        RoundTrip(new Regex("^a+$", RegexOptions.IgnoreCase));
        RoundTrip(new Version(1, 2, 3));
        RoundTrip(JsonConvert.DeserializeObject<ExpandoObject>("{a: [1, {b: null}], c: NaN}"));
        RoundTrip(JsonConvert.DeserializeObject<DataSet>("{t: [{n: 1, s: 'x'}, {n: 2, s: null}]}"));
    }

    static void Tokens(JObject tree)
    {
        foreach (string path in new[] { "$..Sku", "Lines[?(@.Quantity > 1 && @.Sku =~ /b/)]", "Grid[*][-1:]", "['id','Key']" })
            Print(new JArray(tree.SelectTokens(path)).ToString(Formatting.None));
        var copy = (JObject)tree.DeepClone();
        copy.Merge(JObject.Parse("{Weights: [5, 6], /* new */ Extra: new Date(0)}"),
            new() { MergeArrayHandling = MergeArrayHandling.Union });
        copy.Property("Seal").Remove();
        dynamic loose = copy;
        loose.Sum = loose.Lines[1].Quantity + 40;
        Print($"{JToken.DeepEquals(tree, copy)} {copy.Descendants().Count()} {(decimal)copy["Sum"]} {copy}");
        Print(tree.ToObject<Order>().Lines.Count);
    }

    static void Formats(JObject tree)
    {
        var xml = JsonConvert.DeserializeXNode(tree.ToString(), "order");
        Print(xml);
        Print(JsonConvert.SerializeXNode(XElement.Parse("<a b='1'><c>2</c><c/><![CDATA[d]]><!--e--></a>")));
        Print(JsonConvert.SerializeXmlNode(JsonConvert.DeserializeXmlNode(tree.ToString(), "order")));

        var bytes = new MemoryStream();
        new JsonSerializer().Serialize(new BsonWriter(bytes), new Order());
        Print(Convert.ToHexString(bytes.ToArray()));
        Print(new JsonSerializer().Deserialize<Order>(new BsonReader(new MemoryStream(bytes.ToArray()))).Key);

        var schema = new JsonSchemaGenerator().Generate(typeof(Line));
        JObject.Parse("{Sku: 1}").IsValid(JsonSchema.Parse(schema.ToString()), out IList<string> complaints);
        Print(schema + string.Join("\n", complaints));
    }

    static void Errors()
    {
        foreach (string text in new[] { "{", "{id: 'x'}", "{}", "[1]", "{id: 1, Placed: 'soon'}", "{id: 1e}", "'\\q'" })
            try { Print(JsonConvert.DeserializeObject<Order>(text).Id); }
            catch (JsonException e) { Print(e.Message); }
        var forgiving = new JsonSerializerSettings { Error = (_, e) => e.ErrorContext.Handled = true };
        Print(string.Join(",", JsonConvert.DeserializeObject<List<int>>("[1, 'x', 4]", forgiving)));
    }

    // Makes the reader's async methods really suspend.
    class Trickle(string text) : StringReader(text)
    {
        public override async Task<int> ReadAsync(char[] buffer, int index, int count)
        {
            await Task.Yield();
            return Read(buffer, index, Math.Min(count, 3));
        }
    }

    public static async Task Run()
    {
        var tree = JObject.FromObject(new Order());
        Objects();
        Tokens(tree);
        Formats(tree);
        Errors();
        var text = new StringWriter();
        var token = await JToken.LoadAsync(new JsonTextReader(new Trickle(tree.ToString())));
        await token.WriteToAsync(new JsonTextWriter(text) { Formatting = Formatting.Indented });
        Print(text);
    }
}
