using Castle.DynamicProxy;

namespace Storefront.Services;

public interface ICarrier
{
    int Quote(Order order);
}

public class Post : ICarrier
{
    public int Quote(Order order) => 390;
}

public class Courier : ICarrier
{
    public int Quote(Order order) => 700 + 50 * order.Lines.Count;
}

public class CallCounter : IInterceptor
{
    private int _calls;

    public int Calls => _calls;

    public void Intercept(IInvocation invocation)
    {
        Interlocked.Increment(ref _calls);
        invocation.Proceed();
    }
}

public class Carriers(CallCounter counter)
{
    private static readonly ProxyGenerator Proxies = new();

    public ICarrier Standard() =>
        Proxies.CreateInterfaceProxyWithTarget<ICarrier>(new Post(), counter); // advised: castle

    public ICarrier Express() => Counted<ICarrier>(new Courier());

    // Each generator has a cache of its own, and an assembly that can never unload.
    private T Counted<T>(T target) where T : class =>
        new ProxyGenerator().CreateInterfaceProxyWithTarget(target, counter); // misuse: castle
}
