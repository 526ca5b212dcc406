// A web shop that uses each of its code-generating libraries twice: as the library's documentation
// advises, and in a way that its users have reported as a leak or as slow. A trailing comment marks
// the line whose call makes the code be generated. tests/support/storefront.py lists the routes.
//
// It listens on a loopback port that the system picks, prints its address, and ends on /quit.
// If STOREFRONT_TOUR lists routes, it requests each of them once itself, and then ends.
using AutoMapper;
using FluentValidation;
using Microsoft.EntityFrameworkCore;
using Storefront.Endpoints;

var builder = WebApplication.CreateBuilder(
    new WebApplicationOptions { Args = args, ContentRootPath = AppContext.BaseDirectory });
builder.WebHost.UseUrls("http://127.0.0.1:0");
builder.Logging.ClearProviders();

builder.Services.AddControllers();
builder.Services.AddSingleton<Database>();
builder.Services.AddDbContext<ShopContext>(options => options.UseSqlite(Database.ConnectionString));
builder.Services.AddSingleton(_ => new MapperConfiguration(c => c.AddProfile<OrderProfile>()).CreateMapper());
builder.Services.AddSingleton<ICatalog, Catalog>();
builder.Services.AddSingleton<IOrderBook, OrderBook>();
builder.Services.AddSingleton<IMailer, Mailer>();
builder.Services.AddSingleton<IPricing, Pricing>();
builder.Services.AddSingleton<ISalesJournal, SalesJournal>();
builder.Services.AddSingleton<CallCounter>();
builder.Services.AddSingleton<Carriers>();
builder.Services.AddScoped<IProductSearch, ProductSearch>();
builder.Services.AddScoped<IStockRepository, StockRepository>();
builder.Services.AddScoped<IPartnerFeed, PartnerFeed>();
builder.Services.AddScoped<IValidator<Customer>, CustomerValidator>();
builder.Services.AddScoped<IValidator<Order>, OrderValidator>();

var app = builder.Build();
app.Services.GetRequiredService<Database>().Seed();

app.MapControllers();
app.MapCheckout();
app.MapBackOffice();
app.MapGet("/health", () => "ok");
app.MapGet("/quit", (IHostApplicationLifetime lifetime) => lifetime.StopApplication());

await app.StartAsync();
if (Environment.GetEnvironmentVariable("STOREFRONT_TOUR") is string routes)
    return Tour.Take(new Uri(app.Urls.Single()).Port, routes.Split(' '));
Console.WriteLine(app.Urls.Single());
await app.WaitForShutdownAsync();
return 0;
