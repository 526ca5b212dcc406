// Calls a dynamic method `int NAME(int)` with one local for each argument
// "NAME;MAX_STACK;CODE;CLAUSES", and prints "NAME OUTCOME".
// CODE is bytes in hex and the words of Token; CLAUSES is fat clauses as numbers and those words.
using System;
using System.Linq;
using System.Reflection.Emit;

static class RawIl
{
    public static int Field = 1;

    static int? Token(DynamicILInfo info, string word) => word switch
    {
        "Math.Max" => info.GetTokenFor(
            typeof(Math).GetMethod("Max", new[] { typeof(int), typeof(int) }).MethodHandle),
        "Exception" => info.GetTokenFor(typeof(Exception).TypeHandle),
        "Guid" => info.GetTokenFor(typeof(Guid).TypeHandle),
        "Field" => info.GetTokenFor(typeof(RawIl).GetField("Field").FieldHandle),
        "text" => info.GetTokenFor("text"),
        _ => null,
    };

    static string[] Words(string text) => text.Split(' ', StringSplitOptions.RemoveEmptyEntries);

    static DynamicMethod Build(string[] parts)
    {
        var method = new DynamicMethod(parts[0], typeof(int), new[] { typeof(int) }, typeof(RawIl));
        var info = method.GetDynamicILInfo();
        var code = Words(parts[2]).SelectMany(word =>
            Token(info, word) is int token ? BitConverter.GetBytes(token) : Convert.FromHexString(word));
        info.SetCode(code.ToArray(), int.Parse(parts[1]));
        info.SetLocalSignature(new byte[] { 0x07, 1, 0x08 });

        int[] clauses = Words(parts[3]).Select(word => Token(info, word) ?? int.Parse(word)).ToArray();
        int header = 0x41 | (clauses.Length + 1) * 4 << 8;
        if (clauses.Length > 0)
            info.SetExceptions(clauses.Prepend(header).SelectMany(BitConverter.GetBytes).ToArray());
        return method;
    }

    static void Main(string[] args)
    {
        DynamicMethod method = null;
        foreach (string[] parts in args.Select(arg => arg.Split(';')))
        {
            // A name that comes twice in a row is a second attempt at the same method.
            if (method?.Name != parts[0]) method = Build(parts);
            string outcome = "compiled";
            try { method.CreateDelegate<Func<int, int>>()(1); }
            catch (Exception e) { outcome = e.GetType().Name; }
            Console.WriteLine($"{parts[0]} {outcome}");
        }
    }
}
