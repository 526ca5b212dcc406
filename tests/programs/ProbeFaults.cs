// Methods for tests/native/faulty_runtime.c to hit. Prints their tokens, waits for a line or the
// end of its input, then calls each of them 1,000 times.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

static class Probed
{
    public static int Victim(int x) => x * 3;
    public static int Neighbour(int x) => x + 7;
    public static T Pick<T>(T first, T second, int x) => x % 2 == 0 ? first : second;

    public static async Task<int> Fetch(int x)
    {
        await Task.CompletedTask;
        return x;
    }
}

static class Program
{
    static void Main()
    {
        MethodInfo pick = typeof(Probed).GetMethod("Pick");
        Type machine = typeof(Probed).GetMethod("Fetch")
            .GetCustomAttribute<AsyncStateMachineAttribute>().StateMachineType;
        const BindingFlags Any = BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
        foreach (MethodInfo method in new[]
        {
            typeof(Probed).GetMethod("Victim"), pick, machine.GetMethod("MoveNext", Any),
            typeof(Program).GetMethod("Work", Any),
        })
            Console.Write($"{method.Name}={method.MetadataToken} ");
        Console.WriteLine();
        Console.ReadLine();

        // Compiled first and never called, so that the count is that of the other instantiations.
        RuntimeHelpers.PrepareMethod(pick.MethodHandle, new[] { typeof(long).TypeHandle });
        Console.WriteLine($"sum={Work()}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Work()
    {
        long sum = 0;
        for (int i = 0; i < 1000; i++)
        {
            sum += Probed.Victim(i) + Probed.Neighbour(i) + Probed.Fetch(i).Result;
            sum += i < 400 ? Probed.Pick(1, 2, i) : Probed.Pick("a", "bcd", i).Length;
        }
        return sum;
    }
}
