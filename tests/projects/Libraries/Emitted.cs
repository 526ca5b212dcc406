// Code emitted by hand.
using System.Reflection;
using System.Reflection.Emit;

// A few methods that stay are compiled among many that go, so each survivor holds on to a page.
static class Interleaved
{
    const int PassingPerRequest = 40;
    static readonly List<Func<int, int>> Kept = [];

    public static long Handle(int request)
    {
        var lasting = new DynamicMethod("lasting", typeof(int), [typeof(int)]); // site: lasting
        Kept.Add(Finish(lasting, request, steps: 1));
        long sum = Kept[^1](1);
        for (int i = 0; i < PassingPerRequest; i++)
        {
            var passing = new DynamicMethod("passing", typeof(int), [typeof(int)]); // site: passing
            sum += Finish(passing, 7, steps: 20)(i);
        }
        return sum;
    }

    static Func<int, int> Finish(DynamicMethod method, int seed, int steps)
    {
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, seed);
        for (int step = 0; step < steps; step++)
        {
            il.Emit(OpCodes.Ldc_I4, 1_000_003 + step);
            il.Emit(OpCodes.Mul);
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Xor);
        }
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<int, int>>();
    }
}

static class InvalidIl
{
    public static long Handle(int request) => Rejected(LeaveValueBehind) + Rejected(PopNothing);

    static int Rejected(Action attempt)
    {
        try { attempt(); }
        catch (InvalidProgramException) { return 1; }
        return 0;
    }

    static void LeaveValueBehind()
    {
        var method = new DynamicMethod("Untidy", typeof(int), []); // site: invalid dynamic method
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4_1);
        il.Emit(OpCodes.Ldc_I4_2);
        il.Emit(OpCodes.Ret);
        method.CreateDelegate<Func<int>>()();
    }

    static void PopNothing()
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Rules"), AssemblyBuilderAccess.Run); // site: invalid type
        var type = assembly.DefineDynamicModule("Rules").DefineType("Rule", TypeAttributes.Public);
        var il = type.DefineMethod("Apply", MethodAttributes.Public | MethodAttributes.Static).GetILGenerator();
        il.Emit(OpCodes.Ldstr, "applied");
        il.Emit(OpCodes.Call, typeof(Console).GetMethod(nameof(Console.WriteLine), [typeof(string)]));
        il.Emit(OpCodes.Pop);
        il.Emit(OpCodes.Ret);
        type.CreateType().GetMethod("Apply").CreateDelegate<Action>()();
    }
}
