// A library that ProbeTargets.cs loads late, for good or into a collectible context.
namespace Plugin;

public struct Cell { public long Value; }

public static class Entry
{
    public static int Step(int x) => x + 2;

    public static int Work(int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++) sum = Step(sum);
        return sum;
    }
}
