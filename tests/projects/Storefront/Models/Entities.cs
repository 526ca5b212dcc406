namespace Storefront.Models;

public class Product
{
    public int Id { get; set; }
    public string Sku { get; set; } = "";
    public string Name { get; set; } = "";
    public int Cents { get; set; }
}

public class StockLevel
{
    public long ProductId { get; set; }
    public long Units { get; set; }
}

public class Customer
{
    public int Id { get; set; }
    public string Name { get; set; } = "";
    public string Email { get; set; } = "";
}

public class OrderLine
{
    public string Sku { get; set; } = "";
    public int Quantity { get; set; }
    public int Cents { get; set; }
}

public enum OrderStatus { Placed, Paid, Shipped }

public class Order
{
    public int Id { get; set; }
    public OrderStatus Status { get; set; }
    public Customer Customer { get; set; } = new();
    public List<OrderLine> Lines { get; set; } = [];
    public int Total => Lines.Sum(line => line.Quantity * line.Cents);
}
