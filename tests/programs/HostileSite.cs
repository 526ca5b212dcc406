// Prints "ready", and after a line of input compiles 60 dynamic methods whose name would clear a
// terminal. C# cannot give their creator such a name, so a test writes one over it in the dll.
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

Console.WriteLine("ready");
Console.ReadLine();
for (int i = 0; i < 60; i++) Sites.NameToBeOverwrittenInTheDll();

static class Sites
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void NameToBeOverwrittenInTheDll()
    {
        var method = new DynamicMethod("Made\u001b[2J", typeof(void), Type.EmptyTypes);
        method.GetILGenerator().Emit(OpCodes.Ret);
        method.CreateDelegate<Action>()();
    }
}
