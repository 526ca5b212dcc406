using AutoMapper;

namespace Storefront.Services;

public interface IOrderBook
{
    Order Get(int id);
}

public class OrderBook(ICatalog catalog) : IOrderBook
{
    public Order Get(int id)
    {
        var product = catalog.Get(id);
        return new Order
        {
            Id = id,
            Status = OrderStatus.Paid,
            Customer = new Customer { Id = id % 10, Name = "Ada", Email = "ada@example.com" },
            Lines = [new OrderLine { Sku = product.Sku, Quantity = 1 + id % 4, Cents = product.Cents }],
        };
    }
}

public class OrderProfile : Profile
{
    public OrderProfile() => CreateMap<Order, OrderSummary>();
}
