// Makes dynamic methods whose IL is the same, and whose one token is all that differs. Each is made
// twice, under a name that says what the token stands for.
using System;
using System.Reflection;
using System.Reflection.Emit;

unsafe class SimilarBodies
{
    public int first = 1, second = 2, third = 3;

    static void Make(string name, Action<ILGenerator> emit)
    {
        for (int copy = 0; copy < 2; copy++)
        {
            var method = new DynamicMethod(name, null, null, typeof(SimilarBodies).Module);
            ILGenerator il = method.GetILGenerator();
            emit(il);
            il.Emit(OpCodes.Pop);
            il.Emit(OpCodes.Ret);
            method.CreateDelegate<Action>()();
        }
    }

    static void Main()
    {
        foreach (FieldInfo field in typeof(SimilarBodies).GetFields())
            Make("field " + field.Name, il =>
            {
                il.Emit(OpCodes.Newobj, typeof(SimilarBodies).GetConstructor(Type.EmptyTypes));
                il.Emit(OpCodes.Ldfld, field);
            });
        // The runtime does not describe these types to a profiler.
        foreach (Type type in new[] { typeof(int*), typeof(long*), typeof(int*[]), typeof(long*[]) })
            Make("type " + type.Name, il => il.Emit(OpCodes.Ldtoken, type));
        foreach (string name in new[] { "Get", "Address" })
            Make("array " + name, il =>
            {
                il.Emit(OpCodes.Ldc_I4_1);
                il.Emit(OpCodes.Ldc_I4_1);
                il.Emit(OpCodes.Newobj, typeof(int[,]).GetConstructors()[0]);
                il.Emit(OpCodes.Ldc_I4_0);
                il.Emit(OpCodes.Ldc_I4_0);
                il.Emit(OpCodes.Call, typeof(int[,]).GetMethod(name));
            });
    }
}
