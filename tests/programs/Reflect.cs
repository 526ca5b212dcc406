// For each line "MODULE TOKEN" of its input, prints the method's IL size and bare name.
using System;
using System.Reflection;

static class Reflect
{
    static void Main()
    {
        while (Console.ReadLine()?.Split(' ') is string[] words)
        {
            var method = Assembly.Load(words[0]).ManifestModule.ResolveMethod(Convert.ToInt32(words[1], 16));
            Console.WriteLine($"{method.GetMethodBody()?.GetILAsByteArray().Length ?? -1} {method.Name}");
        }
    }
}
