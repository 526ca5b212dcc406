using AutoMapper;
using AutoMapper.Internal;

public class OrderView
{
    public int Id { get; set; }
    public int Quantity { get; set; }
    public string Customer { get; set; }
}

public class Wide<T> where T : new()
{
    public T A { get; set; } = new();
    public T B { get; set; } = new();
    public T C { get; set; } = new();
    public T D { get; set; } = new();
    public T E { get; set; } = new();
    public T F { get; set; } = new();
}

static class Mappings
{
    static IMapper shared;

    static IMapper Configure() => new MapperConfiguration(maps => maps.CreateMap<Order, OrderView>()).CreateMapper();

    public static long ConfigureEachTime(int request)
    {
        var mapper = Configure();
        return mapper.Map<OrderView>(Order.Sample(request)).Quantity; // site: automapper
    }

    public static long ConfigureOnce(int request) => (shared ??= Configure()).Map<OrderView>(Order.Sample(request)).Quantity;

    // Two first requests arrive together, and each compiles the same huge mapping.
    public static long MapHugeOnTwoThreads(int request)
    {
        long sum = ConfigureOnce(request);
        using var together = new Barrier(2);
        var threads = Enumerable.Range(0, 2).Select(_ => new Thread(() => Interlocked.Add(ref sum, MapHuge(together)))).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        return sum;
    }

    static int MapHuge(Barrier together)
    {
        var mapper = new MapperConfiguration(maps =>
        {
            maps.Internal().MaxExecutionPlanDepth = 10;
            maps.CreateMap<Order, OrderView>();
            maps.CreateMap<Wide<Order>, Wide<OrderView>>();
            maps.CreateMap<Wide<Wide<Order>>, Wide<Wide<OrderView>>>();
            maps.CreateMap<Wide<Wide<Wide<Order>>>, Wide<Wide<Wide<OrderView>>>>();
        }).CreateMapper();
        var source = new Wide<Wide<Wide<Order>>>();
        source.F.A.C.Quantity = 5;
        together.SignalAndWait();
        return mapper.Map<Wide<Wide<Wide<OrderView>>>>(source).F.A.C.Quantity; // site: huge mapping
    }
}
