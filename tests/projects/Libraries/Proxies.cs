using Castle.DynamicProxy;

public interface IStock
{
    int Count(int product);
}

static class Proxies
{
    static readonly ProxyGenerator Shared = new();

    // Each generator has an assembly of its own, which can never unload.
    public static long NewGeneratorEachTime(int request)
    {
        var stock = new ProxyGenerator().CreateInterfaceProxyWithoutTarget<IStock>(new Echo()); // site: castle
        return stock.Count(request);
    }

    public static long ShareGenerator(int request) => Shared.CreateInterfaceProxyWithoutTarget<IStock>(new Echo()).Count(request);

    class Echo : IInterceptor
    {
        public void Intercept(IInvocation call) => call.ReturnValue = call.Arguments[0];
    }
}
