// P/Invokes in a library, which NativeCalls.cs uses from its file and from memory.
using System.Runtime.InteropServices;

public static class Libc
{
    [DllImport("libc")]
    public static extern int getpagesize();

    [DllImport("libc")]
    static extern int sched_yield();

    public static int Yield() => sched_yield();
}
