using System.Net;
using System.Net.Sockets;
using System.Text;

// The benchmark's client. It is a bare socket, so that nearly all that is compiled is the server's.
static class Tour
{
    public static int Take(int port, string[] routes)
    {
        foreach (string route in routes)
        {
            using var client = new TcpClient(AddressFamily.InterNetwork);
            client.Connect(IPAddress.Loopback, port);
            client.GetStream().Write(Encoding.ASCII.GetBytes(
                $"GET {route} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"));
            if (!new StreamReader(client.GetStream()).ReadToEnd().StartsWith("HTTP/1.1 200", StringComparison.Ordinal))
                return 1;
        }
        Console.WriteLine($"answered={routes.Length}");
        return 0;
    }
}
