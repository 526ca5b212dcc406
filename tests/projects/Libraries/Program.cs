// Faults that people have met in the field, each beside the same job done correctly.
// Usage: Libraries SCENARIO REQUESTS
// Tests find the lines that jitledger must name by their "site:" comments.
int requests = int.Parse(args[1]);
Func<int, long> serve = args[0] switch
{
    "expression" => Queries.CompileEachTime,
    "expression-correct" => Queries.CompileOnce,
    "regex" => Patterns.ConstructEachTime,
    "regex-correct" => Patterns.ConstructOnce,
    "xml" => Exports.OverrideEachTime,
    "xml-correct" => Exports.OverrideOnce,
    "dapper" => DapperOrders.PasteValue,
    "dapper-correct" => DapperOrders.PassParameter,
    "efcore" => EfOrders.BakeConstant,
    "efcore-correct" => EfOrders.PassParameter,
    "automapper" => Mappings.ConfigureEachTime,
    "automapper-correct" => Mappings.ConfigureOnce,
    "castle" => Proxies.NewGeneratorEachTime,
    "castle-correct" => Proxies.ShareGenerator,
    "messagepack" => request => Messages.Handle(request, warmUpAll: false),
    "messagepack-correct" => request => Messages.Handle(request, warmUpAll: true),
    "huge-mapping" => Mappings.MapHugeOnTwoThreads,
    "interleaved" => Interleaved.Handle,
    "invalid-il" => InvalidIl.Handle,
    "stack-trace" => EfOrders.FailInProjection,
    "framework" => Framework.Handle,
    _ => throw new ArgumentException($"no scenario is named {args[0]}"),
};

long sum = 0;
for (int request = 0; request < requests; request++)
    sum += serve(request);
for (int i = 0; i < 4; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
GC.KeepAlive(serve);
Console.WriteLine($"sum={sum}");

public class Order
{
    public int Id { get; set; }
    public int Quantity { get; set; }
    public string Customer { get; set; }

    public static Order Sample(int id) => new() { Id = id, Quantity = id % 7, Customer = "Ada" };
}
