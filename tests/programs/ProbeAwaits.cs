// What a probe could disturb in a runtime-async method: its result, its contexts and its stack.
// See ProbeStage.cs.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

public static class Acts
{
    const int StackBytes = 8 << 20;

    public static int Flags() => (int)typeof(Awaits).GetMethod("Wide").MethodImplementationFlags;

    [MethodImpl(NoInlining)]
    static async Task<string> Each(int i)
    {
        Awaits.Local.Value = "outer";
        string text = $"{await Awaits.Wide(i, "text")} {await Awaits.Generic((i, "pair"))} {await Awaits.Generic("g")}";
        text += $" {await Awaits.AtOnce(i)} {await Awaits.Forwards(i)} {await new Counter().Next(i)} {await Awaits.Scoped()}";
        text += $" {await ((IShape)new Shape()).Sides(i)} {Awaits.Local.Value} {await Awaits.Cleans(i)}";
        try { await Awaits.Fails(i); } catch (FormatException e) { text += e.StackTrace.Contains("Awaits.Fails"); }
        return text;
    }

    public static string Round(int count) => string.Join("|", Enumerable.Range(0, count).Select(i => Each(i).Result));

    public static bool Warm()
    {
        for (int i = 0; i < 30; i++) { Round(10); Thread.Sleep(20); }
        return true;
    }

    // The depth at which the recursion, once it has been optimised, fills most of the stack.
    public static long Filling(string shape)
    {
        long Used(int depth) { Recurse(shape, depth); return Deep.Top - Deep.Bottom; }
        for (int i = 0; i < 40; i++) { Recurse(shape, 100); Thread.Sleep(15); }
        long frame = (Used(2000) - Used(1000)) / 1000;
        return frame == 0 ? 1_000_000 : StackBytes * 9 / 10 / frame;
    }

    public static int Recurse(string shape, int depth)
    {
        int result = 0;
        Func<int, Task<int>> recursion = shape switch { "Down" => Deep.Down, "Leafy" => Deep.Leafy, "Awaited" => Deep.Awaited, _ => Deep.Forwards };
        var thread = new Thread(() => { Deep.Top = Deep.Here(); result = Deep.Start(recursion, depth).Result; }, StackBytes);
        thread.Start();
        thread.Join();
        return result;
    }
}

public static class Awaits
{
    public static readonly AsyncLocal<string> Local = new();

    public static async Task<(decimal, string, long)> Wide(int number, string text)
    {
        await Task.Yield();
        GC.Collect(0);
        return (number * 1.5m, text + number, long.MaxValue - number);
    }

    public static async ValueTask<T> Generic<T>(T value) { await Task.Yield(); return value; }
    public static async ValueTask<string> AtOnce(int i) { if (i < 0) await Task.Yield(); return "q" + i; }
    public static Task<int> Forwards(int i) => Deep.Later(i);
    public static async Task<string> Scoped() { Local.Value = "inner"; await Task.Yield(); return Local.Value; }
    public static async ValueTask Fails(int i) { await Task.Yield(); if (i % 2 == 0) throw new FormatException(); }

    public static async Task<int> Cleans(int i)
    {
        try { if (i % 2 == 0) return await Deep.Later(i); await Task.FromException(new TimeoutException()); }
        catch (TimeoutException) when (i > 0) { i = await Deep.Later(-i); }
        finally { await Task.Yield(); }
        return i;
    }
}

public struct Counter { int count; public async Task<int> Next(int i) { await Task.Yield(); return count += i; } }
public interface IShape { ValueTask<double> Sides(int i); }
public class Shape : IShape { public virtual async ValueTask<double> Sides(int i) { await Task.Yield(); return i / 4.0; } }

public static class Deep
{
    public static long Top, Bottom;
    [MethodImpl(NoInlining)] public static long Here() { byte local = 0; return Unsafe.ByteOffset(ref Unsafe.NullRef<byte>(), ref local); }

    [MethodImpl(NoInlining)] public static async Task<int> Later(int i) { Bottom = Here(); await Task.Yield(); return i; }
    public static async Task<int> Start(Func<int, Task<int>> recursion, int depth) => await recursion(depth);
    public static async Task<int> Down(int depth) => depth == 0 ? await Later(0) : await Down(depth - 1) + 1;
    public static async Task<int> Leafy(int depth) => depth == 0 ? await Later(0) : await Leafy(depth - 1) + Leaf(depth);
    public static int Leaf(int depth) => depth > 0 ? 1 : 0;
    public static Task<int> Forwards(int depth) => depth == 0 ? Later(0) : Forwards(depth - 1);
    // The runtime compiles a second, async, version of a method that is awaited.
    public static async Task<int> Awaited(int depth) => await Forwards(depth) + depth;
}
