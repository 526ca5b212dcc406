// Mistakes made through ILGenerator, each in a dynamic method "DynamicNAME" and in a method
// "Made.TypeNAME.Run" of a TypeBuilder. Prints "rejected" for each that the JIT rejects.
using System;
using System.Reflection;
using System.Reflection.Emit;

static class GeneratedIl
{
    static readonly ModuleBuilder Module = AssemblyBuilder
        .DefineDynamicAssembly(new AssemblyName("Made"), AssemblyBuilderAccess.Run)
        .DefineDynamicModule("Made");

    static void Attempt(MethodInfo method)
    {
        try { method.CreateDelegate<Func<int>>()(); }
        catch (InvalidProgramException) { Console.WriteLine("rejected"); }
    }

    static void AttemptBoth(string name, Action<ILGenerator> write)
    {
        var dynamic = new DynamicMethod("Dynamic" + name, typeof(int), Type.EmptyTypes);
        write(dynamic.GetILGenerator());
        Attempt(dynamic);

        var type = Module.DefineType("Made.Type" + name, TypeAttributes.Public);
        var flags = MethodAttributes.Public | MethodAttributes.Static;
        write(type.DefineMethod("Run", flags, typeof(int), Type.EmptyTypes).GetILGenerator());
        Attempt(type.CreateType().GetMethod("Run"));
    }

    static void Main()
    {
        AttemptBoth("ForgetsThis", il =>
        {
            il.Emit(OpCodes.Ldstr, "text");
            il.Emit(OpCodes.Callvirt, typeof(string).GetMethod("IndexOf", new[] { typeof(string) }));
            il.Emit(OpCodes.Ret);
        });
        AttemptBoth("KeepsObject", il =>
        {
            il.Emit(OpCodes.Ldc_I4_1);
            il.Emit(OpCodes.Newobj, typeof(Random).GetConstructor(new[] { typeof(int) }));
            il.Emit(OpCodes.Ldc_I4_1);
            il.Emit(OpCodes.Ret);
        });
        AttemptBoth("ReturnsFromCatch", il =>
        {
            il.BeginExceptionBlock();
            il.BeginCatchBlock(typeof(Exception));
            il.Emit(OpCodes.Pop);
            il.Emit(OpCodes.Ldc_I4_1);
            il.Emit(OpCodes.Ret);
            il.EndExceptionBlock();
            il.Emit(OpCodes.Ldc_I4_1);
            il.Emit(OpCodes.Ret);
        });
        AttemptBoth("ForgetsLocal", il =>
        {
            il.DeclareLocal(typeof(int));
            il.Emit(OpCodes.Ldloc_1);
            il.Emit(OpCodes.Ret);
        });
    }
}
