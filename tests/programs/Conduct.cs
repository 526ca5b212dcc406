// Does what a program can do with its streams, signals and children. The first argument picks one.
using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;

static class Conduct
{
    static int Main(string[] args)
    {
        switch (args[0])
        {
            case "echo":
                Console.OpenStandardInput().CopyTo(Console.OpenStandardOutput());
                Console.WriteLine(string.Join("|", args));
                Console.Error.Write("an unfinished line");
                return int.Parse(args[1]);
            case "sleep":
                Console.WriteLine("ready");
                Thread.Sleep(Timeout.Infinite);
                return 0;
            case "handle":
                return HandleSignals();
            case "parent":
                StartChild("child").WaitForExit();
                StartChild("child").WaitForExit();
                return 0;
            case "child":
                Console.WriteLine(Environment.ProcessId);
                return 0;
            case "abandon":
                Console.WriteLine(StartChild("linger", args[1]).StandardOutput.ReadLine());
                return 0;
            case "linger":
                Console.WriteLine(Environment.ProcessId);
                Linger(args[1]);
                return 0;
            default:
                throw new ArgumentException(args[0]);
        }
    }

    // Names each signal, and ends at SIGTERM.
    static int HandleSignals()
    {
        var done = new ManualResetEventSlim();
        void Handle(PosixSignalContext context)
        {
            context.Cancel = true;
            Console.WriteLine(context.Signal);
            if (context.Signal == PosixSignal.SIGTERM)
                done.Set();
        }
        using var interrupt = PosixSignalRegistration.Create(PosixSignal.SIGINT, Handle);
        using var hangUp = PosixSignalRegistration.Create(PosixSignal.SIGHUP, Handle);
        using var quit = PosixSignalRegistration.Create(PosixSignal.SIGQUIT, Handle);
        using var terminate = PosixSignalRegistration.Create(PosixSignal.SIGTERM, Handle);
        Console.WriteLine("ready");
        done.Wait();
        return 7;
    }

    static Process StartChild(params string[] args)
    {
        var start = new ProcessStartInfo(Environment.ProcessPath, [typeof(Conduct).Assembly.Location, .. args]);
        start.RedirectStandardOutput = start.RedirectStandardError = args[0] == "linger";
        return Process.Start(start);
    }

    static void Linger(string releaseFile)
    {
        for (int i = 0; i < 6000 && !File.Exists(releaseFile); i++)
            Thread.Sleep(20);
        AfterRelease();
    }

    static void AfterRelease() { }
}
