// Stands in for an agent of another version: listens where an agent would, and answers each
// request with the next word of the variable REPLIES, which is in hexadecimal.
using System;
using System.IO;
using System.Net.Sockets;

string folder = Path.Combine(Path.GetTempPath(), $"jitledger-{Environment.ProcessId}-000000");
Directory.CreateDirectory(folder);
using var listener = new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified);
listener.Bind(new UnixDomainSocketEndPoint(Path.Combine(folder, "control")));
listener.Listen();
Console.WriteLine("listening");

var request = new byte[4096];
while (true)
{
    using Socket client = listener.Accept();
    foreach (string reply in Environment.GetEnvironmentVariable("REPLIES").Split(' '))
        if (client.Receive(request) > 0) client.Send(Convert.FromHexString(reply));
}
