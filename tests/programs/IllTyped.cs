// Emits the method that each argument names, in a type and as a dynamic method, and compiles it.
// Prints "NAME DYNAMIC_OUTCOME OTHER_OUTCOME". With "--dynamic" first, it emits only the dynamic
// one, and with "--call" it also calls that.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using static System.Reflection.Emit.OpCodes;

public struct Point
{
    public int X, Y;
}

public class Holder
{
    static int hidden = 7;
    internal static int Inside() => hidden;
    public static int Length(object value) => value.ToString().Length;
    public static int Parse(ref long value) => (int)value;
    public static long Twice(long value) => 2 * value;
    public static int Day(DayOfWeek day) => (int)day;
    public static T Same<T>(T value) => value;
    public Point Where;
}

static class IllTyped
{
    record Sample(Type Result, Type[] Parameters, params object[] Code);

    static readonly Type Int = typeof(int), Long = typeof(long), Object = typeof(object), Id = typeof(Guid);

    static MethodInfo Own(string name) => typeof(Holder).GetMethod(name, BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static);
    static MethodInfo Compare => Id.GetMethod("CompareTo", new[] { Id });
    static MethodInfo Hash => Object.GetMethod("GetHashCode");
    static FieldInfo X => typeof(Point).GetField("X");
    static Type[] Of(params Type[] types) => types;

    // A string in the code is a label: "a" refers to it, and "a:" marks it.
    static readonly Dictionary<string, Sample> Samples = new()
    {
        ["StructAsThis"] = new(Int, Of(Id, Id), Ldarg_0, Ldarg_1, Call, Compare, Ret),
        ["MissingBox"] = new(Int, Of(Long), Ldarg_0, Call, Own("Length"), Ret),
        ["StructReturned"] = new(Object, Of(typeof(decimal)), Ldarg_0, Ret),
        ["MissingUnbox"] = new(Int, Of(Object), Ldarg_0, Ret),
        ["MissingConversion"] = new(typeof(double), Of(Int), Ldarg_0, Ldc_R8, 2.0, Mul, Ret),
        ["OtherStruct"] = new(Id, Of(typeof(decimal)), Ldarg_0, Ret),
        ["MissingNullable"] = new(typeof(int?), Of(Int), Ldarg_0, Ret),
        ["ValueForReference"] = new(Int, Of(Long), Ldarg_0, Call, Own("Parse"), Ret),
        ["MissingConstrained"] = new(Int, Of(typeof(Point)), Ldarga_S, (byte)0, Callvirt, Hash, Ret),
        ["GenericArgument"] = new(Object, Of(Int), Ldarg_0, Call, Own("Same").MakeGenericMethod(Object), Ret),
        ["GenericResult"] = new(Object, Of(typeof(List<short>)), Ldarg_0, Ldc_I4_0, Callvirt, typeof(List<short>).GetMethod("get_Item"), Ret),
        ["WrongField"] = new(typeof(void), Of(typeof(Holder)), Ldarg_0, Ldarg_0, Stfld, typeof(Holder).GetField("Where"), Ret),
        ["UnboxedElement"] = new(typeof(void), Of(typeof(object[]), Int), Ldarg_0, Ldc_I4_0, Ldarg_1, Stelem_Ref, Ret),
        ["Join"] = new(Object, Of(Int), Ldarg_0, Brtrue_S, "a", Ldstr, "=text", Br_S, "b", "a:", Ldarg_0, "b:", Ret),
        ["PrivateField"] = new(Int, Of(), Ldsfld, typeof(Holder).GetField("hidden", BindingFlags.NonPublic | BindingFlags.Static), Ret),
        ["InternalMethod"] = new(Int, Of(), Call, Own("Inside"), Ret),
        ["ShortInteger"] = new(Long, Of(Int), Ldarg_0, Call, Own("Twice"), Ret),

        // Correct, although a verifier refuses most of them.
        ["NoCast"] = new(typeof(string), Of(Object), Ldarg_0, Ret),
        ["EnumAsInteger"] = new(Int, Of(Int), Ldarg_0, Call, Own("Day"), Ret),
        ["PointerAsThis"] = new(Int, Of(typeof(Guid*), Id), Ldarg_0, Ldarg_1, Call, Compare, Ret),
        ["FieldOfValue"] = new(Int, Of(typeof(Point)), Ldarg_0, Ldfld, X, Ret),
        ["AddressArithmetic"] = new(Int, Of(typeof(Point)), Ldarga_S, (byte)0, Ldc_I4_4, Add, Ldind_I4, Ret),
        ["Reinterpreted"] = new(Long, Of(typeof(Point)), Ldarga_S, (byte)0, Ldind_I8, Ret),
        ["StackMemory"] = new(Int, Of(), Ldc_I4_8, Localloc, Ldind_I4, Ret),
        ["Constrained"] = new(Int, Of(typeof(Point)), Ldarga_S, (byte)0, OpCodes.Constrained, typeof(Point), Callvirt, Hash, Ret),
        ["NullOrString"] = new(Object, Of(Int), Ldarg_0, Brtrue_S, "a", Ldstr, "=text", Br_S, "b", "a:", Ldnull, "b:", Ret),
        ["SingleAsDouble"] = new(typeof(double), Of(typeof(float)), Ldarg_0, Ret),
    };

    static void Emit(ILGenerator il, object[] code)
    {
        var labels = new Dictionary<string, Label>();
        Label Named(string name) => labels.TryGetValue(name, out var label) ? label : labels[name] = il.DefineLabel();
        for (int i = 0; i < code.Length; i++)
        {
            if (code[i] is not OpCode op) { il.MarkLabel(Named(((string)code[i]).TrimEnd(':'))); continue; }
            switch (op.OperandType == OperandType.InlineNone ? null : code[++i])
            {
                case null: il.Emit(op); break;
                case byte index: il.Emit(op, index); break;
                case double number: il.Emit(op, number); break;
                case string text when text[0] == '=': il.Emit(op, text[1..]); break;
                case string name: il.Emit(op, Named(name)); break;
                case Type type: il.Emit(op, type); break;
                case FieldInfo field: il.Emit(op, field); break;
                case MethodInfo method: il.Emit(op, method); break;
            }
        }
    }

    static string Outcome(Action compile)
    {
        try { compile(); return "compiled"; }
        catch (Exception e) { return e.GetType().Name; }
    }

    static void Main(string[] args)
    {
        var module = AssemblyBuilder.DefineDynamicAssembly(new("Made"), AssemblyBuilderAccess.Run).DefineDynamicModule("Made");
        foreach (string name in args.Where(arg => arg[0] != '-'))
        {
            if (name == "NoLocalSignature")
            {
                var bare = new DynamicMethod(name, Int, null, true);
                bare.GetDynamicILInfo().SetCode(new byte[] { 0x17, 0x2A }, 1);
                Console.WriteLine($"{name} {Outcome(() => bare.CreateDelegate<Func<int>>())}");
                continue;
            }
            var (result, parameters, code) = Samples[name];
            string inType = args[0] == "--dynamic" || args[0] == "--call" ? "" : Outcome(() =>
            {
                var type = module.DefineType("In" + name, TypeAttributes.Public); // emitted
                Emit(type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, result, parameters).GetILGenerator(), code);
                RuntimeHelpers.PrepareMethod(type.CreateType().GetMethod("Run").MethodHandle);
            });
            var method = new DynamicMethod(name, result, parameters, restrictedSkipVisibility: true); // dynamic
            Emit(method.GetILGenerator(), code);
            var shape = System.Linq.Expressions.Expression.GetDelegateType(parameters.Append(result).ToArray());
            Console.WriteLine($"{name} {Outcome(() => method.CreateDelegate(shape))} {inType}");
            if (args[0] == "--call")
                Console.WriteLine(method.CreateDelegate<Func<decimal, object>>()(1.5m));
        }
    }
}
