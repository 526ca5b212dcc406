// Patches its own methods with Harmony. It prints its pid, and then answers each line of its input:
// "Patch", "Unpatch" or "Call", a tab, and a method of Prices. Each gives 2, and 1002 when patched.
// For Prices.Load, the patch goes on the runtime's method that it calls, which the agent hooks.
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using HarmonyLib;
using static System.Runtime.CompilerServices.MethodImplOptions;

var harmony = new Harmony("tests");
Console.WriteLine(Environment.ProcessId);
while (Console.ReadLine()?.Split('\t') is [string verb, string name])
{
    MethodInfo method = typeof(Prices).GetMethod(name);
    if (method.IsGenericMethod) method = method.MakeGenericMethod(typeof(int));
    var (target, postfix) = name == "Load" ? (typeof(AssemblyLoadContext).GetMethod("LoadFromAssemblyPath"), "NoteLoad") : (method, "AddFee");
    if (verb == "Patch") harmony.Patch(target, postfix: new HarmonyMethod(typeof(Prices).GetMethod(postfix)));
    if (verb == "Unpatch") harmony.Unpatch(target, HarmonyPatchType.All);
    Console.WriteLine(method.CreateDelegate<Func<int, int>>()(1));
}

public static class Prices
{
    static int factor = 2;

    [MethodImpl(NoInlining)] public static int Plain(int x) => x * factor;
    [MethodImpl(NoInlining)] public static int Generic<T>(int x) => x * factor;
    [MethodImpl(NoInlining)] public static int Inliner(int x) => Inlinee(x);
    [MethodImpl(AggressiveInlining)] public static int Inlinee(int x) => x * factor;
    // Optimised, its whole code is one jump, as a patched method's start is.
    [MethodImpl(NoInlining)] public static int Forwarder(int x) => Plain(x);

    static int fee;

    public static int Load(int x)
    {
        fee = 0;
        AssemblyLoadContext.Default.LoadFromAssemblyPath(typeof(Prices).Assembly.Location);
        return x * factor + fee;
    }

    public static void NoteLoad() => fee = 1000;
    public static void AddFee(ref int __result) => __result += 1000;
}
