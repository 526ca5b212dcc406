// Does what each line of its input says, and answers with the number of compilations so far.
//   compile N      compiles N dynamic methods, named step_0, step_1, ...
//   large N        the same, with 30 KB of IL each
//   storm T        starts T threads that compile for ever
//   delete FILE
//   close DIR      closes the descriptor of the segment being written in DIR
//   reuse DIR OWN  puts a file of its own, in OWN, in that descriptor's place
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
    const int WriteOnly = 1, SigKill = 9;
    static readonly List<int> Reused = new();
    static int compiled = -1;

    [DllImport("libc")] static extern int open(string path, int flags);
    [DllImport("libc")] static extern int close(int descriptor);
    [DllImport("libc")] static extern int fcntl(int descriptor, int command);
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
            case "large":
                for (int i = int.Parse(words[1]); i > 0; i--) Compile(30_000);
                break;
            case "storm":
                for (int i = int.Parse(words[1]); i > 0; i--) new Thread(Storm) { IsBackground = true }.Start();
                while (Volatile.Read(ref compiled) < 200) Thread.Sleep(1);
                break;
            case "delete": File.Delete(words[1]); break;
            case "close": Take(words[1], null); break;
            case "reuse":
                File.WriteAllBytes(Path.Combine(words[2], "file"), Array.Empty<byte>());
                Take(words[1], Path.Combine(words[2], "file"));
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

    static void Compile(int padding = 0)
    {
        int number = Interlocked.Increment(ref compiled);
        var method = new DynamicMethod("step_" + number, typeof(int), Type.EmptyTypes);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, number);
        il.Emit(OpCodes.Ret);
        for (int i = 0; i < padding; i += 5) il.Emit(OpCodes.Ldc_I4, 1000);
        if (padding > 0) il.Emit(OpCodes.Throw);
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

    // The segment being written. The agent's thread also opens files for a moment, and no library
    // can be robbed safely in the middle of that.
    static int SegmentIn(string folder)
    {
        const int GetStatusFlags = 3, AccessMode = 3;
        foreach (string link in Directory.GetFileSystemEntries("/proc/self/fd"))
        {
            int descriptor = int.Parse(Path.GetFileName(link));
            if (new FileInfo(link).LinkTarget is string path && path.StartsWith(folder, StringComparison.Ordinal) &&
                path.EndsWith(".seg", StringComparison.Ordinal) && (fcntl(descriptor, GetStatusFlags) & AccessMode) == WriteOnly)
                return descriptor;
        }
        return -1;
    }

    // Any compilation can start a new segment, so all that this needs is compiled before its last look.
    static void Take(string folder, string own)
    {
        int replacement = own == null ? -1 : open(own, WriteOnly);
        close(-1);
        dup2(-1, -1);
        int descriptor = -1;
        for (int looks = 0; looks < 2 || descriptor < 0; looks++)
        {
            Check(looks < 100);
            descriptor = SegmentIn(folder);
        }
        Check(own == null ? close(descriptor) == 0 : dup2(replacement, descriptor) == descriptor);
        if (own != null) Reused.Add(descriptor);
    }

    static void Check(bool holds)
    {
        if (!holds) throw new InvalidOperationException("a step went wrong");
    }
}
