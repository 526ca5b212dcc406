// A startup hook for unchanged programs. At exit it waits until the JIT is idle, so that no
// background compilation races the end. Then it compiles Marker, and writes the runtime's count of
// compilations, Marker included, to $QUIET_EXIT_DIR/count-PID.
using System;
using System.IO;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading;

static class StartupHook
{
    // Methods are promoted after two tiering delays of 100 ms.
    const int QuietMilliseconds = 250;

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
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Marker() => JitInfo.GetCompiledMethodCount();
}
