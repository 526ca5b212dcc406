// Moq compiles an It.Is predicate when the mock is called, by code that knows nothing of it.
using System;
using Moq;

public interface IStock { int Count(string product); }

public class Order(IStock stock)
{
    public bool CanShip(string product) => Available(product) > 0;
    int Available(string product) => stock.Count(product) - 1;
}

static class Tests
{
    static void Ships()
    {
        var stock = new Mock<IStock>();
        stock.Setup(s => s.Count(It.Is<string>(product => product.Length > 2))).Returns(2);
        if (!new Order(stock.Object).CanShip("tea")) throw new Exception();
    }

    static void Main()
    {
        for (int i = 0; i < 60; i++) Ships();
        for (int i = 0; i < 4; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
    }
}
