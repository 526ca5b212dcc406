using AutoMapper;
using FluentValidation;
using Microsoft.AspNetCore.Mvc;

namespace Storefront.Controllers;

[ApiController]
[Route("orders/{id:int}")]
public class OrdersController(IOrderBook orders, IMailer mailer, IMapper mapper) : ControllerBase
{
    [HttpGet]
    public OrderSummary Summary(int id) => mapper.Map<OrderSummary>(orders.Get(id)); // advised: automapper

    [HttpGet("invoice")]
    public IActionResult GetInvoice(int id)
    {
        var order = orders.Get(id);
        if (order.Status == OrderStatus.Placed)
            return Conflict("The order is not paid.");
        var config = new MapperConfiguration(c => c.CreateMap<Order, Invoice>());
        var invoice = config.CreateMapper().Map<Invoice>(order); // misuse: automapper
        return Ok(invoice);
    }

    [HttpGet("receipt")]
    public string Receipt(int id) => mailer.Receipt(orders.Get(id));

    [HttpGet("reminder")]
    public string Reminder(int id) => mailer.Reminder(orders.Get(id));

    [HttpGet("check-customer")]
    public IActionResult CheckCustomer(int id, [FromServices] IValidator<Customer> validator) =>
        validator.Validate(orders.Get(id).Customer).IsValid ? Ok("valid") : BadRequest();

    [HttpGet("check")]
    public async Task<IActionResult> Check(int id, [FromServices] IValidator<Order> validator)
    {
        var result = await validator.ValidateAsync(orders.Get(id));
        return result.IsValid ? Ok("valid") : BadRequest(result.ToDictionary());
    }
}
