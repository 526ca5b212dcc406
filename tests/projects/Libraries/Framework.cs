// The code generators that come with .NET.
using System.Linq.Expressions;
using System.Reflection;
using System.Text.Json;
using System.Text.RegularExpressions;
using System.Xml.Serialization;

static class Queries
{
    static Func<Order, bool> compiled;

    static Expression<Func<Order, bool>> Filter() => order => order.Quantity > 3;

    public static long CompileEachTime(int request)
    {
        var filter = Filter().Compile(); // site: expression
        return filter(Order.Sample(request)) ? 1 : 0;
    }

    public static long CompileOnce(int request) => (compiled ??= Filter().Compile())(Order.Sample(request)) ? 1 : 0;
}

static class Patterns
{
    const string Invoice = @"^INV-\d{1,6}(/[a-z]+)?$";
    static Regex shared;

    public static long ConstructEachTime(int request)
    {
        var regex = new Regex(Invoice, RegexOptions.Compiled); // site: regex
        return Match(regex, request);
    }

    public static long ConstructOnce(int request) => Match(shared ??= new Regex(Invoice, RegexOptions.Compiled), request);

    static long Match(Regex regex, int request) => regex.Match($"INV-{request}").Length; // site: first match
}

static class Exports
{
    static XmlSerializer shared;

    public static long OverrideEachTime(int request)
    {
        var serializer = new XmlSerializer(typeof(Order), Overrides()); // site: xml
        return Write(serializer, request);
    }

    public static long OverrideOnce(int request) => Write(shared ??= new XmlSerializer(typeof(Order), Overrides()), request);

    static XmlAttributeOverrides Overrides()
    {
        var overrides = new XmlAttributeOverrides();
        overrides.Add(typeof(Order), nameof(Order.Customer), new XmlAttributes { XmlIgnore = true });
        return overrides;
    }

    static long Write(XmlSerializer serializer, int request)
    {
        using var text = new StringWriter();
        serializer.Serialize(text, Order.Sample(request));
        return text.ToString().Length;
    }
}

// No fault here: each of these generates its code once.
static class Framework
{
    static readonly MethodInfo Doubler = typeof(Framework).GetMethod(nameof(Double));

    public static int Double(int value) => 2 * value;

    public static long Handle(int request) => Json(request) + Dynamic(Order.Sample(request)) + Reflect(request);

    static int Json(int request) => JsonSerializer.Serialize(Order.Sample(request)).Length; // site: json

    static int Dynamic(dynamic order) => order.Quantity; // site: dynamic

    static int Reflect(int request) => (int)Doubler.Invoke(null, [request]); // site: reflection
}
