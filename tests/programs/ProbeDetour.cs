// Patches its own methods with a jump, once, and does not watch the JIT. See ProbeStage.cs.
// It needs DOTNET_TieredCompilation=0 and DOTNET_EnableWriteXorExecute=0.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

public static unsafe class Acts
{
    const ushort JumpThroughCell = 0x25FF;
    const byte JumpRelative = 0xE9;

    static byte* EntryOf(string name) => (byte*)typeof(Prices).GetMethod(name).MethodHandle.GetFunctionPointer();

    public static int Call(string name) => ((delegate*<int, int>)EntryOf(name))(1);

    public static int Patch(string name)
    {
        Call(name);
        byte* code = EntryOf(name);
        if (*(ushort*)code == JumpThroughCell) code = *(byte**)(code + 6 + *(int*)(code + 2));
        *(int*)(code + 1) = checked((int)(EntryOf("Replacement") - (code + 5)));
        *code = JumpRelative;
        return Call(name);
    }
}

public static class Prices
{
    static int factor = 2;

    [MethodImpl(NoInlining)] public static int Plain(int x) => x * factor;
    [MethodImpl(NoInlining)] public static int Inliner(int x) => Inlinee(x);
    [MethodImpl(AggressiveInlining)] public static int Inlinee(int x) => x * factor;
    public static int Replacement(int x) => 1002;
}
