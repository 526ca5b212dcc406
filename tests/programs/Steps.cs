// Does what each line of its input says, and answers with the number of compilations so far.
//   compile N      compiles N dynamic methods, named step_0, step_1, ...
//   storm T        starts T threads that compile for ever
//   delete FILE
//   close DIR      closes every descriptor that is open in DIR
//   reuse DIR OWN  puts files and folders of its own, in OWN, in those descriptors' places
//   write          writes "mine" through each reused descriptor of a file, which must be open
//   throw, failfast, kill, exit CODE
// It returns 0 when the input ends.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection.Emit;
using System.Runtime;
using System.Runtime.InteropServices;
using System.Threading;

static class Steps
{
    const int ReadOnly = 0, WriteOnly = 1, SigKill = 9;
    static readonly List<int> Reused = new();
    static int compiled = -1;

    [DllImport("libc")] static extern int open(string path, int flags);
    [DllImport("libc")] static extern int close(int descriptor);
    [DllImport("libc")] static extern int dup2(int from, int to);
    [DllImport("libc")] static extern nint write(int descriptor, byte[] bytes, nint count);
    [DllImport("libc")] static extern int kill(int pid, int signal);

    static void Main()
    {
        Answer();
        while (Console.ReadLine() is string line)
        {
            Obey(line.Split('\t'));
            Answer();
        }
        Answer();
    }

    static void Answer() => Console.WriteLine(JitInfo.GetCompiledMethodCount());

    static void Obey(string[] words)
    {
        switch (words[0])
        {
            case "compile":
                for (int i = int.Parse(words[1]); i > 0; i--) Compile();
                break;
            case "storm":
                for (int i = int.Parse(words[1]); i > 0; i--) new Thread(Storm) { IsBackground = true }.Start();
                while (Volatile.Read(ref compiled) < 200) Thread.Sleep(1);
                break;
            case "delete": File.Delete(words[1]); break;
            case "close":
                foreach (var (descriptor, _) in OpenIn(words[1])) Check(close(descriptor) == 0);
                break;
            case "reuse":
                foreach (var (descriptor, path) in OpenIn(words[1])) Reuse(descriptor, Directory.Exists(path), words[2]);
                break;
            case "write":
                foreach (int descriptor in Reused) Check(write(descriptor, "mine"u8.ToArray(), 4) == 4);
                break;
            case "throw": throw new InvalidOperationException("as told");
            case "failfast": Environment.FailFast("as told"); break;
            case "kill": kill(Environment.ProcessId, SigKill); break;
            case "exit": Environment.Exit(int.Parse(words[1])); break;
            default: throw new ArgumentException(words[0]);
        }
    }

    static void Compile()
    {
        int number = Interlocked.Increment(ref compiled);
        var method = new DynamicMethod("step_" + number, typeof(int), Type.EmptyTypes);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, number);
        il.Emit(OpCodes.Ret);
        Check(method.CreateDelegate<Func<int>>()() == number);
    }

    static void Storm()
    {
        for (int i = 1; ; i++)
        {
            Compile();
            if (i % 20 == 0) GC.Collect(0); // so that methods are being freed too
        }
    }

    static List<(int, string)> OpenIn(string folder)
    {
        var found = new List<(int, string)>();
        foreach (string link in Directory.GetFileSystemEntries("/proc/self/fd"))
            if (new FileInfo(link).LinkTarget is string path && path.StartsWith(folder, StringComparison.Ordinal))
                found.Add((int.Parse(Path.GetFileName(link)), path));
        Check(found.Count > 0);
        return found;
    }

    static void Reuse(int descriptor, bool isFolder, string own)
    {
        string path = Path.Combine(own, descriptor.ToString());
        if (isFolder) Directory.CreateDirectory(path);
        else File.WriteAllBytes(path, Array.Empty<byte>());
        int opened = open(path, isFolder ? ReadOnly : WriteOnly);
        Check(dup2(opened, descriptor) == descriptor && close(opened) == 0);
        if (!isFolder) Reused.Add(descriptor);
    }

    static void Check(bool holds)
    {
        if (!holds) throw new InvalidOperationException("a step went wrong");
    }
}
