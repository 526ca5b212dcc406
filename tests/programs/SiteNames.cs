// Makes a dynamic method in every kind of method that the compiler renames. Each is named as its
// site should read, and made on the one line that holds that name.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using System.Threading.Tasks;

Emit.Run(new("Program.Main", null, null));
await Task.Yield();
Local();
var shop = new Store.Shop();
await shop.Buy();
_ = shop.Items().ToList();
await foreach (int _ in shop.Stream()) { }
((IDisposable)shop).Dispose();
await Store.Shelf<int>.Fill<long>();
await Store.Shelf<string>.Fill<object>();
Hidden.Run();

void Local() => Emit.Run(new("Program.Main.Local", null, null));

static class Emit
{
    public static void Run(DynamicMethod method)
    {
        method.GetILGenerator().Emit(OpCodes.Ret);
        method.CreateDelegate<Action>()();
    }
}

file static class Hidden
{
    public static void Run() => Emit.Run(new("Hidden.Run", null, null));
}

namespace Store
{
    class Shop : IDisposable
    {
        public Shop()
        {
            Action action = () => Emit.Run(new("Store.Shop..ctor (lambda)", null, null));
            action();
        }

        public async Task Buy()
        {
            await Task.Yield();
            Emit.Run(new("Store.Shop.Buy", null, null));
            int captured = 0;
            Func<Task> later = async () =>
            {
                await Task.Delay(++captured);
                Emit.Run(new("Store.Shop.Buy (lambda)", null, null));
            };
            await later();
            await Check();

            async Task Check()
            {
                await Task.Yield();
                Emit.Run(new("Store.Shop.Buy.Check", null, null));
            }
        }

        public IEnumerable<int> Items()
        {
            yield return 1;
            Emit.Run(new("Store.Shop.Items", null, null));
        }

        public async IAsyncEnumerable<int> Stream()
        {
            await Task.Yield();
            yield return 1;
            Emit.Run(new("Store.Shop.Stream", null, null));
        }

        void IDisposable.Dispose()
        {
            Action action = () => Emit.Run(new("Store.Shop.System.IDisposable.Dispose (lambda)", null, null));
            action();
        }
    }

    static class Shelf<T>
    {
        public static async Task Fill<U>()
        {
            await Task.Yield();
            Emit.Run(new("Store.Shelf.Fill", null, null));
        }
    }
}
