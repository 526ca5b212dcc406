// A method with metadata whose compilation fails, twice.
// Usage: Failures [uncaught]
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

static class Failures
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Afterwards(string outcome) => Console.WriteLine(outcome);

    static void Main(string[] args)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Faulty"), AssemblyBuilderAccess.Run);
        var type = assembly.DefineDynamicModule("Faulty").DefineType("Made.Sums", TypeAttributes.Public);
        var il = type.DefineMethod("Add", MethodAttributes.Public | MethodAttributes.Static,
            typeof(int), new[] { typeof(int), typeof(int) }).GetILGenerator();
        il.Emit(OpCodes.Ldarg_1);
        il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Ret);
        var add = type.CreateType().GetMethod("Add").CreateDelegate<Func<int, int, int>>();

        // The runtime tries again at every call.
        for (int i = 0; i < 2; i++)
        {
            try { add(2, 3); }
            catch (InvalidProgramException) when (args.Length == 0) { Afterwards("rejected"); }
        }
    }
}
