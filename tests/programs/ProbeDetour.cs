// Patches its own methods with a jump, once, and does not watch the JIT. See ProbeStage.cs.
// It needs DOTNET_TieredCompilation=0 and DOTNET_EnableWriteXorExecute=0.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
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
        if (RuntimeInformation.ProcessArchitecture == Architecture.Arm64) PatchArm64((uint*)EntryOf(name));
        else PatchX64(EntryOf(name));
        return Call(name);
    }

    static void PatchArm64(uint* code)
    {
        const uint LoadX11 = 0x5800000B, LoadX9FromAfterJump = 0x58000049, JumpToX9 = 0xD61F0120;
        if ((*code & 0xFF00001F) == LoadX11) code = *(uint**)(code + (*code >> 5 & 0x7FFFF));
        *(byte**)(code + 2) = EntryOf("Replacement");
        code[1] = JumpToX9;
        code[0] = LoadX9FromAfterJump;
    }

    static void PatchX64(byte* code)
    {
        if (*(ushort*)code == JumpThroughCell) code = *(byte**)(code + 6 + *(int*)(code + 2));
        *(int*)(code + 1) = checked((int)(EntryOf("Replacement") - (code + 5)));
        *code = JumpRelative;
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
