using Microsoft.AspNetCore.Mvc;
using Newtonsoft.Json;
using Newtonsoft.Json.Serialization;

namespace Storefront.Controllers;

[ApiController]
[Route("partners")]
public class PartnersController(ICatalog catalog, IOrderBook orders, IPartnerFeed feed) : ControllerBase
{
    private static readonly JsonSerializerSettings CamelCase = new()
    {
        ContractResolver = new DefaultContractResolver { NamingStrategy = new CamelCaseNamingStrategy() },
    };

    // The generated accessors belong to the resolver, and this makes a new one each time.
    private static JsonSerializerSettings SnakeCase => new()
    {
        ContractResolver = new DefaultContractResolver { NamingStrategy = new SnakeCaseNamingStrategy() },
    };

    [HttpGet("orders/{id:int}")]
    public string GetOrder(int id) => JsonConvert.SerializeObject(orders.Get(id), CamelCase); // advised: newtonsoft

    [HttpGet("products/{id:int}")]
    public string GetProduct(int id) => JsonConvert.SerializeObject(catalog.Get(id), SnakeCase); // misuse: newtonsoft

    [HttpGet("feed/{id:int}")]
    public ContentResult Feed(int id) => Content(feed.Describe(catalog.Get(id)), "application/xml");

    [HttpGet("offers/{id:int}")]
    public ContentResult Offer(int id) => Content(feed.Offer(catalog.Get(id)), "application/xml");
}
