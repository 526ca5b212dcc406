using Xunit;

namespace Shop.Tests;

public class PricesTests
{
    [Fact]
    public void DiscountsHoldUnderLoad()
    {
        for (int i = 0; i < 500; i++)
            Assert.Equal(100 - i % 3, Prices.Discounted(100, i % 3));
        for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
    }
}
