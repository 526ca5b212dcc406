// A web service whose actions and handlers are called by compiled expressions, and which sends its
// own requests. See ProbeStage.cs.
using System;
using System.Linq;
using System.Net.Http;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.AspNetCore.Mvc;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Logging;

public static class Acts
{
    static readonly string[] routes = { "mvc/price", "mvc/stock", "mvc/quote", "api/price", "api/quote" };
    static HttpClient client;

    public static bool Start()
    {
        var builder = WebApplication.CreateBuilder();
        builder.Logging.ClearProviders();
        builder.WebHost.UseUrls("http://127.0.0.1:0");
        builder.Services.AddControllers();
        builder.Services.AddSingleton<Web.IStock, Web.Stock>();
        var app = builder.Build();
        app.MapControllers();
        app.MapGet("api/price/{id}", Web.Handlers.Price);
        app.MapGet("api/quote/{id}", Web.Handlers.Quote);
        app.StartAsync().Wait();
        client = new(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new(app.Urls.Single()) };
        return true;
    }

    // Requests each route `count` times, and prints the sum of the answers.
    public static int Send(int count) => Enumerable.Range(0, count)
        .Sum(id => routes.Sum(route => int.Parse(client.GetStringAsync($"{route}/{id}").Result)));
}

namespace Web
{
    public class ShopController(IStock stock) : ControllerBase
    {
        [HttpGet("mvc/price/{id}")] public int Price(int id) => Prices.Net(id) + 1;
        [HttpGet("mvc/stock/{id}")] public int Left(int id) => stock.Count(id);
        [HttpGet("mvc/quote/{id}")] public async Task<int> Quote(int id) { await Task.Yield(); return id; }
    }

    public static class Handlers
    {
        public static int Price(int id) => Prices.Look(id) + 2;
        public static async Task<int> Quote(int id) { await Task.Yield(); return Prices.Tax(id); }
    }

    public static class Prices
    {
        public static int Net(int id) => Look(id) * 2;
        public static int Tax(int id) => id / 5;
        [MethodImpl(MethodImplOptions.NoInlining)] public static int Look(int id) => id * 3;
    }

    public interface IStock { int Count(int id); }
    public class Stock : IStock { public int Count(int id) => id % 7; }
}
