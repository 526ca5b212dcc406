namespace Storefront.Endpoints;

public static class Checkout
{
    public static void MapCheckout(this IEndpointRouteBuilder app)
    {
        var checkout = app.MapGroup("/checkout/{id:int}");
        checkout.MapGet("/tax", (int id, IOrderBook orders, IPricing pricing) => pricing.TaxAsync(orders.Get(id)));
        checkout.MapGet("/discount", Discount);
        checkout.MapGet("/post", (int id, IOrderBook orders, Carriers carriers) =>
            carriers.Standard().Quote(orders.Get(id)));
        checkout.MapGet("/express", (int id, IOrderBook orders, Carriers carriers) =>
            carriers.Express().Quote(orders.Get(id)));
        checkout.MapGet("/confirm", Confirm);
    }

    private static async Task<IResult> Discount(int id, IOrderBook orders, IPricing pricing)
    {
        var order = orders.Get(id);
        var discount = await pricing.DiscountAsync(order);
        return Results.Ok(new { order.Total, Discount = discount });
    }

    private static string Confirm(int id, IOrderBook orders, ISalesJournal journal)
    {
        var order = orders.Get(id);
        journal.Append(new Sale(order.Id, order.Customer.Name, order.Total));
        return "confirmed";
    }
}
