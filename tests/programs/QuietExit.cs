// A startup hook for unchanged programs. At exit it waits until the JIT is idle, so that no
// background compilation races the end. Then it compiles Marker, and writes the runtime's count of
// compilations, Marker included, to $QUIET_EXIT_DIR/count-PID. With QUIET_EXIT_AT_ONCE=1 it then
// ends the process, for programs whose own exit handlers would wake their threads again.
using System;
using System.IO;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class StartupHook
{
    // Methods are promoted after two tiering delays of 100 ms.
    const int QuietMilliseconds = 250;

    [DllImport("libc")] static extern void _exit(int code);

    public static void Initialize() => AppDomain.CurrentDomain.ProcessExit += OnExit;

    static void OnExit(object sender, EventArgs e)
    {
        string folder = Environment.GetEnvironmentVariable("QUIET_EXIT_DIR");
        string path = Path.Combine(folder, "count-" + Environment.ProcessId);
        // A rehearsal, so that the last write sets off no compilation.
        File.WriteAllText(path, JitInfo.GetCompiledMethodCount().ToString());
        long before;
        do
        {
            before = JitInfo.GetCompiledMethodCount();
            Thread.Sleep(QuietMilliseconds);
        } while (JitInfo.GetCompiledMethodCount() != before);
        File.WriteAllText(path, Marker().ToString());
        if (Environment.GetEnvironmentVariable("QUIET_EXIT_AT_ONCE") == "1") _exit(Environment.ExitCode);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Marker() => JitInfo.GetCompiledMethodCount();
}
