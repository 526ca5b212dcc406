namespace Storefront.Models;

public class OrderSummary
{
    public int Id { get; set; }
    public string CustomerName { get; set; } = "";
    public int Total { get; set; }
}

public class Invoice
{
    public int Id { get; set; }
    public string CustomerEmail { get; set; } = "";
    public int Total { get; set; }
}

public class ProductCard
{
    public string Name { get; set; } = "";
    public int Cents { get; set; }
}

public class ShelfLabel
{
    public string Text { get; set; } = "";
    public int Cents { get; set; }
}

public record Sale(int OrderId, string Customer, int Cents);

public class DailyClose
{
    public DateOnly Day { get; set; }
    public DayOfWeek Weekday { get; set; }
    public string Currency { get; set; } = "EUR";
    public string Store { get; set; } = "online";
    public int Orders { get; set; }
    public int Units { get; set; }
    public int Returns { get; set; }
    public int NewCustomers { get; set; }
    public long Gross { get; set; }
    public long Discounts { get; set; }
    public long Refunds { get; set; }
    public long Shipping { get; set; }
    public long Tax { get; set; }
    public long Fees { get; set; }
    public long Net { get; set; }
    public bool IsFinal { get; set; }
}
