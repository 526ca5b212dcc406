using FluentValidation;

namespace Storefront.Models;

public class CustomerValidator : AbstractValidator<Customer>
{
    public CustomerValidator()
    {
        RuleFor(customer => customer.Email).NotEmpty().EmailAddress(); // advised: fluentvalidation
    }
}

// Validators are made for each request. The library caches the accessor of a property, but compiles
// any other expression anew.
public class OrderValidator : AbstractValidator<Order>
{
    public OrderValidator()
    {
        RuleFor(order => order.Id).GreaterThanOrEqualTo(0);
        RuleFor(order => order.Lines.Count()).InclusiveBetween(1, 100).WithName("Lines"); // misuse: fluentvalidation
        RuleFor(order => order.Status).IsInEnum();
    }
}
