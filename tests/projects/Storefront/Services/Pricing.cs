using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Scripting;
using Microsoft.CodeAnalysis.Scripting;

namespace Storefront.Services;

public interface IPricing
{
    Task<int> TaxAsync(Order order);
    Task<int> DiscountAsync(Order order);
}

// The shop's staff write these formulas in C#.
public class Pricing(IConfiguration settings) : IPricing
{
    // Formulas are arithmetic. Reading the default references would take most of a compilation's time.
    private static readonly ScriptOptions Options = ScriptOptions.Default.WithReferences(Array.Empty<MetadataReference>());

    private readonly string _discount = settings["Pricing:Discount"] ?? "total / 10";
    private readonly Task<Func<int, int>> _tax = CompileAsync(settings["Pricing:Tax"] ?? "total / 5");

    public async Task<int> TaxAsync(Order order) => (await _tax)(order.Total);

    // Each evaluation loads an assembly that can never unload.
    public async Task<int> DiscountAsync(Order order)
    {
        var formula = _discount.Replace("total", order.Total.ToString());
        var discount = await CSharpScript.EvaluateAsync<int>(formula, Options); // misuse: roslyn
        return Math.Min(discount, order.Total);
    }

    private static Task<Func<int, int>> CompileAsync(string formula) =>
        CSharpScript.EvaluateAsync<Func<int, int>>($"total => {formula}", Options); // advised: roslyn
}
