// Methods whose names are hard to get right. Each is compiled once.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;

namespace Shop.Orders
{
    public struct Money { public long Cents; }

    public class Cart
    {
        static Cart() { }
        public int Count => 0;
        public static void Add<T>(T item) { }
        public static void Find() { }
        public static bool Find(int id, string name) => true;
        public static void Find(ref int id, string[] names, int[,] grid, byte[][] rows) { }
        public static Line Find(Dictionary<string, List<Money>> prices) => null;
        public static unsafe void Find(byte* bytes, nint length, object tag) { }

        public class Line
        {
            public class Note { public static void Print() { } }
        }
    }

    public class Box<T>
    {
        public static void Put(T item) { }

        public class Lid<U>
        {
            public static void Swap<V>(T t, U u, V v) { }
        }
    }

    public static class Größe { public static void 計算する() { } }
}

public static class Names
{
    public static void InCopy<T>() { }

    static void Main()
    {
        CallMethodsOnDisk();
        var copy = Assembly.Load(File.ReadAllBytes(typeof(Names).Assembly.Location));
        copy.GetType("Names").GetMethod("InCopy").MakeGenericMethod(typeof(DateTime)).Invoke(null, null);
        CallEmittedMethods();

        int number = 0;
        Dynamic("NoParameters", typeof(void)).CreateDelegate<Action>()();
        Dynamic("Primitives", typeof(bool), typeof(int), typeof(string)).CreateDelegate<Func<int, string, bool>>()(0, "");
        Dynamic("Types", typeof(void), typeof(Shop.Orders.Cart.Line), typeof(List<int>), typeof(Shop.Orders.Money[]), typeof(int).MakeByRefType())
            .Invoke(null, new object[] { null, null, null, number });
        foreach (string name in new[]
        {
            "<xsl:template match=\"/\"> \\ %s%n", "ünï😀", "lone\ud800",
            "evil\u001b[2J\u001b]0;title\u0007\r\nforged\b\u007f\u009b31m", "turn\u202eround",
        })
            Dynamic(name, typeof(void)).CreateDelegate<Action>()();
    }

    static unsafe void CallMethodsOnDisk()
    {
        int id = new Shop.Orders.Cart().Count;
        Shop.Orders.Cart.Add(1);
        Shop.Orders.Cart.Add("shared");
        Shop.Orders.Cart.Add(new object());
        Shop.Orders.Cart.Add(new Shop.Orders.Money());
        Shop.Orders.Cart.Add(new KeyValuePair<long, string>());
        Shop.Orders.Cart.Find();
        Shop.Orders.Cart.Find(1, "");
        Shop.Orders.Cart.Find(ref id, null, null, null);
        Shop.Orders.Cart.Find(null);
        Shop.Orders.Cart.Find(null, 0, null);
        Shop.Orders.Cart.Line.Note.Print();
        Shop.Orders.Box<double>.Put(1);
        Shop.Orders.Box<string>.Put("");
        Shop.Orders.Box<int>.Lid<byte>.Swap(1, 2, 'c');
        Shop.Orders.Größe.計算する();
    }

    static void CallEmittedMethods()
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Émis\u001b[31m"), AssemblyBuilderAccess.Run);
        var module = assembly.DefineDynamicModule("Module");
        // The module's metadata grows after its first method was named.
        foreach (string name in new[] { "Made.First", "Made.Second" })
        {
            var outer = module.DefineType(name, TypeAttributes.Public);
            var inner = outer.DefineNestedType("Inner", TypeAttributes.NestedPublic);
            var method = inner.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static);
            method.SetParameters(method.DefineGenericParameters("T")[0], typeof(Uri));
            method.SetReturnType(typeof(void));
            method.GetILGenerator().Emit(OpCodes.Ret);
            outer.CreateType();
            inner.CreateType().GetMethod("Run").MakeGenericMethod(typeof(int)).Invoke(null, new object[] { 1, null });
        }
    }

    static DynamicMethod Dynamic(string name, Type result, params Type[] parameters)
    {
        var method = new DynamicMethod(name, result, parameters);
        var il = method.GetILGenerator();
        if (result != typeof(void)) il.Emit(OpCodes.Ldc_I4_0);
        il.Emit(OpCodes.Ret);
        return method;
    }
}
