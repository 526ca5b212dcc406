// Gives dynamic methods names and string literals that would be taken for markup, formulas,
// separators or terminal commands. Every literal and the regex hold "s3cret".
using System;
using System.Reflection.Emit;
using System.Text.RegularExpressions;

string[] texts =
{
    "<script>alert(1)</script><!--", "quote\"'`\\", "two\r\nlines", "\u001b[2J\u001b]0;t\u0007\u009b31m",
    "=1+1", " =2+2", "+3", "-4", "@SUM(5)", "a;=6+6", "a,b\tc", "lone\ud800", "\u202eround",
    "'); DROP TABLE methods; --", "ünï😀",
};
foreach (string text in texts)
{
    var method = new DynamicMethod(text, typeof(string), Type.EmptyTypes);
    var il = method.GetILGenerator();
    il.Emit(OpCodes.Ldstr, text + "s3cret");
    il.Emit(OpCodes.Call, typeof(string).GetMethod("Trim", Type.EmptyTypes));
    il.Emit(OpCodes.Ret);
    method.CreateDelegate<Func<string>>()();
}
new Regex("s3cret[0-9]+", RegexOptions.Compiled).IsMatch("s3cret1");
