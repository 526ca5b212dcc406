using System.Text.RegularExpressions;
using Microsoft.AspNetCore.Mvc;

namespace Storefront.Controllers;

[ApiController]
[Route("codes")]
public class CodesController : ControllerBase
{
    private static readonly Regex SkuPattern = new(@"^[A-Z]{3}-\d+$", RegexOptions.Compiled); // advised: regex

    [HttpGet("sku/{code}")]
    public bool IsSku(string code) => SkuPattern.IsMatch(code);

    [HttpGet("coupon/{code}")]
    public bool IsCoupon(string code) => new Regex(@"^SAVE\d+$", RegexOptions.Compiled).IsMatch(code); // misuse: regex
}
