// Keeps loading and unloading plug-ins and emitted assemblies, with dynamic methods over their types,
// among collections of every kind. It ends after a line of input.
using System;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;
using System.Threading;

public class Plugin
{
    public static readonly Plugin Shared = new();
    public object Next;
}

static class Unloading
{
    static readonly object[] Recent = new object[20];
    static volatile bool isEnding;
    static int unloaded;

    static object Use(Type type)
    {
        var make = Expression.Lambda(typeof(Func<>).MakeGenericType(type), Expression.New(type)).Compile();
        return (make, make.DynamicInvoke(), Array.CreateInstance(type, 3));
    }

    static object LoadPlugin()
    {
        var context = new AssemblyLoadContext("plugin", isCollectible: true);
        var used = Use(context.LoadFromAssemblyPath(typeof(Plugin).Assembly.Location).GetType("Plugin"));
        context.Unload();
        Interlocked.Increment(ref unloaded);
        return used;
    }

    static object Emit()
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Rows"), AssemblyBuilderAccess.RunAndCollect);
        var type = assembly.DefineDynamicModule("m").DefineType("Row", TypeAttributes.Public);
        type.DefineField("Value", typeof(object), FieldAttributes.Public);
        return Use(type.CreateType());
    }

    static void Main()
    {
        var maker = new Thread(() =>
        {
            for (var i = 0; !isEnding; i++, Thread.Sleep(2))
                Recent[i % Recent.Length] = i % 2 == 0 ? LoadPlugin() : Emit();
        });
        var collector = new Thread(() =>
        {
            for (var i = 0; !isEnding; i++, Thread.Sleep(60))
                GC.Collect(i % 3, GCCollectionMode.Forced, blocking: i % 2 == 0);
        });
        maker.Start();
        collector.Start();
        Console.WriteLine("ready");
        Console.ReadLine();
        isEnding = true;
        maker.Join();
        collector.Join();
        Console.WriteLine($"unloaded={unloaded}");
    }
}
