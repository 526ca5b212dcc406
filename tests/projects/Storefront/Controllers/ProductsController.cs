using Mapster;
using Microsoft.AspNetCore.Mvc;

namespace Storefront.Controllers;

[ApiController]
[Route("products")]
public class ProductsController(ICatalog catalog, IProductSearch search) : ControllerBase
{
    [HttpGet("under/{cents:int}")]
    public async Task<ActionResult<List<Product>>> Under(int cents) => await search.CheaperThanAsync(cents);

    [HttpGet("search")]
    public async Task<IActionResult> Search(string field, int min)
    {
        var products = await search.AtLeastAsync(field, min);
        return Ok(new { products.Count, Products = products });
    }

    [HttpGet("collections/{name}")]
    public List<Product> Collection(string name) => catalog.InCollection(name);

    [HttpGet("over/{cents:int}")]
    public List<Product> Over(int cents) => catalog.Matching("Cents > @0", cents);

    [HttpGet("{id:int}/card")]
    public ProductCard Card(int id) => catalog.Get(id).Adapt<ProductCard>(); // advised: mapster

    [HttpGet("{id:int}/label")]
    public ShelfLabel Label(int id) => catalog.Get(id).Adapt<ShelfLabel>(LabelRules()); // misuse: mapster

    // The compiled mappings belong to the configuration, and go with it.
    private static TypeAdapterConfig LabelRules()
    {
        var config = new TypeAdapterConfig();
        config.NewConfig<Product, ShelfLabel>().Map(label => label.Text, product => product.Name);
        return config;
    }
}
