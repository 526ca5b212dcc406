// Makes the runtime compile each variant of a method that returns a task. It is built with runtime
// async. Given a path, it runs the assembly there from memory.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

interface IStore { Task<int> Count(); }

class Store : IStore
{
    async Task<int> IStore.Count() { await Task.Yield(); return 1; }
    public virtual async Task Save() { await Task.Yield(); }
}

class CountingStore : Store
{
    public override async Task<int> Save() { await Task.Yield(); return 1; }
}

class Box<T>
{
    public async Task<T> Open(T value) { await Task.Yield(); return value; }
}

static class Shop
{
    public static async Task<int> Slow(int i) { await Task.Delay(1); return i + 1; }
    public static async ValueTask<T> Same<T>(T value) { await Task.Yield(); return value; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Task<int> Plain(int i) => Task.FromResult(i);

    public static async Task Awaited()
    {
        await Plain(1);
        await ((Store)new CountingStore()).Save();
    }

    static void Main(string[] args)
    {
        if (args.Length > 0)
        {
            Assembly.Load(File.ReadAllBytes(args[0])).EntryPoint.Invoke(null, new object[] { new string[0] });
            return;
        }
        Slow(1).Wait();
        Plain(1).Wait();
        Same(1).AsTask().Wait();
        Same("").AsTask().Wait();
        new Box<string>().Open("").Wait();
        ((IStore)new Store()).Count().Wait();
        Awaited().Wait();
    }
}
