// What the HTML report must cope with. Usage: PageCases names | many COUNT NAME_LENGTH
// names    one method for each hostile name, which it also holds as a literal
// many     methods whose names and bodies all differ; halfway, one more fails to compile
using System;
using System.Reflection.Emit;

static class PageCases
{
    static readonly string[] Hostile =
    {
        "<img src=x onerror=console.error(1)>", "</script><script>console.error(2)</script>",
        "<!--\"'`&amp;", "line\nbreak\r", "\u001b[2J\u009b", "=1+1", "lone\ud800", "\u202eevil", "@rows@",
    };

    static void Return(string name, string literal, bool broken = false)
    {
        var method = new DynamicMethod(name, typeof(string), Type.EmptyTypes);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldstr, literal);
        if (broken) il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Ret);
        try { method.CreateDelegate<Func<string>>()(); }
        catch (InvalidProgramException) when (broken) { }
    }

    static void Many(int count, int nameLength)
    {
        var random = new Random(1);
        var noise = new byte[nameLength * 3 / 4];
        for (int i = 0; i < count; i++)
        {
            random.NextBytes(noise);
            var method = new DynamicMethod(Convert.ToBase64String(noise), typeof(long), Type.EmptyTypes);
            var il = method.GetILGenerator();
            il.Emit(OpCodes.Ldc_I8, random.NextInt64());
            il.Emit(OpCodes.Ret);
            method.CreateDelegate<Func<long>>()();
            if (i == count / 2) Return("Broken", "", broken: true);
        }
    }

    static void Main(string[] args)
    {
        if (args[0] == "many") Many(int.Parse(args[1]), int.Parse(args[2]));
        else foreach (var name in Hostile) Return("hostile " + name, name);
    }
}
