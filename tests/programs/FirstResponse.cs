// An ASP.NET Core application from its launch to its first response, which it asks for itself.
// The client is a bare socket, so that nearly all that is compiled belongs to the server.
// Right answer: HTTP/1.1 200 OK
using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.Logging;

var builder = WebApplication.CreateBuilder();
builder.Logging.ClearProviders();
builder.WebHost.UseUrls("http://127.0.0.1:0");
var app = builder.Build();
app.MapGet("/order/{id}", (int id) => new Order(id, "book"));
await app.StartAsync();

using var client = new TcpClient(AddressFamily.InterNetwork);
client.Connect(IPAddress.Loopback, new Uri(app.Urls.Single()).Port);
client.GetStream().Write("GET /order/7 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"u8);
string response = new StreamReader(client.GetStream()).ReadToEnd();
Console.WriteLine(response[..response.IndexOf('\r')]);
return response.Contains("""{"id":7,"item":"book"}""") ? 0 : 1;

record Order(int Id, string Item);
