// Cases in which the line that compiles is not the whole answer. The argument names one.
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Text.RegularExpressions;

static class Blame
{
    static readonly List<object> Kept = new();
    static ModuleBuilder module;
    static Regex regex;
    static int count;

    static Func<int, int> Compile(Expression<Func<int, int>> tree) => Keep(tree.Compile(), false); // helper
    static Func<int, int> Wrap(Expression<Func<int, int>> tree) => Keep(Compile(tree), false);
    static T Keep<T>(T value, bool keeps) { if (keeps) Kept.Add(value); return value; }

    static void Leak() => Keep(Wrap(x => x + 1), true); // leaks
    static void Churn() => Keep(Wrap(x => x * 2), false); // churns
    static void AlsoChurn() => Keep(Compile(x => x * 3), false); // churns too

    static ModuleBuilder NewModule(AssemblyBuilderAccess access) =>
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Mappers"), access).DefineDynamicModule("Mappers"); // assembly

    static void AddType(ModuleBuilder to)
    {
        var type = to.DefineType($"Writer{count++}", TypeAttributes.Public); // type
        type.DefineMethod("Write", MethodAttributes.Public | MethodAttributes.Static).GetILGenerator().Emit(OpCodes.Ret);
        type.CreateType().GetMethod("Write").CreateDelegate<Action>()();
    }

    static void Render()
    {
        Expression<Func<int, int>> tree = x => x + 1;
        _ = (regex ??= new Regex("^[ \t]*\r?\n", RegexOptions.Compiled)).IsMatch(" \n") ? tree.Compile()(1) : 0; // renders
    }

    // One line makes many regexes, and once a method that is larger than any of theirs.
    static void Match(bool isFirst) =>
        _ = isFirst ? Sum(400).Compile()(1) > 0 : new Regex("^a+b$", RegexOptions.Compiled).IsMatch("aab");

    static Expression<Func<int, int>> Sum(int terms)
    {
        var x = Expression.Parameter(typeof(int));
        Expression sum = x;
        Repeat(terms, () => sum = Expression.ExclusiveOr(Expression.Multiply(sum, x), Expression.Constant(terms--)));
        return Expression.Lambda<Func<int, int>>(sum, x);
    }

    static void Repeat(int times, Action action)
    {
        for (int i = 0; i < times; i++) action();
    }

    static void Collect() => Repeat(4, () => { GC.Collect(); GC.WaitForPendingFinalizers(); });

    static void Main(string[] args)
    {
        switch (args[0])
        {
            case "differ": Repeat(60, () => { Leak(); Repeat(25, Churn); }); break;
            case "alike": Repeat(60, () => { Churn(); AlsoChurn(); }); break;
            case "regex": Repeat(100, Render); break;
            case "last-kept": Repeat(600, () => Keep(Compile(++count == 600 ? x => x * x * x + x / 7 - x % 3 : x => x + 1), count == 600)); break;
            case "regexes": Repeat(200, () => Match(++count == 1)); break;
            case "some-kept": Repeat(600, () => Keep(Compile(x => x + 1), ++count % 10 == 5)); break;
            case "assemblies": Repeat(60, () => AddType(NewModule(AssemblyBuilderAccess.Run))); break;
            default:
                module = NewModule(Enum.Parse<AssemblyBuilderAccess>(args[0]));
                Console.WriteLine("ready");
                Console.ReadLine();
                Repeat(100, () => AddType(module));
                if (args.Length > 1) module = null;
                break;
        }
        Collect();
    }
}
