// One of each kind of name. It is read, never run.
using System;
using System.Collections.Generic;

namespace Shop;

public class Cart<TItem>
{
    public decimal Total;

    public class Line<TUnit>
    {
        public class Note
        {
            public TResult Map<TResult>(TItem item, TUnit[] units) => default;
        }
    }
}

public unsafe class Größe
{
    public virtual void References(ref int a, out string b, in decimal c) => b = "";
    public int[][,] Arrays(int[,][] a, string[,,] b, int*[] c) => null;
    public int? Natives(nint a, nuint b, void** c, TypedReference d) => null;
    public void Pointers(delegate*<int, void> a, delegate* unmanaged[Cdecl]<long> b) { }
    public static void Log(string format, __arglist) { }
}

public static class Program
{
    public static void Main()
    {
        Func<int> answer = () => int.Parse(string.Concat("4", "2"));
        new Dictionary<string, int>().GetEnumerator().MoveNext();
        new Cart<int[,]>.Line<long[,]>.Note().Map<int?>(null, null);
        Größe.Log("", __arglist(1, "two"));
        var grid = new int[1, 1];
        grid[0, 0] = ((int?)answer()).Value;
    }

    static void Fill<T>(List<T> list) => list.Add(default);
}
