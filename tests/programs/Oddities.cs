// Small programs that each meet a rare corner of the runtime.
//   loops      one method is replaced on the stack at each of its loops; LOOPS stands for them
//   namesake   makes a regex, and then a dynamic method that is named like one of a regex's
//   multicore, multicore-context  ask for multicore JIT, in the two ways that there are
using System;
using System.IO;
using System.Reflection.Emit;
using System.Runtime;
using System.Runtime.Loader;
using System.Text.RegularExpressions;

static class Oddities
{
    static long Loops(int which)
    {
        long sum = 0;
        /* LOOPS */
        return sum;
    }

    static void Namesake()
    {
        new Regex("^first+$", RegexOptions.Compiled).IsMatch("firstt");
        var method = new DynamicMethod("RegexOfMine", null, null);
        method.GetILGenerator().Emit(OpCodes.Ret);
        method.CreateDelegate<Action>()();
    }

    static void Main(string[] args)
    {
        for (int i = 0; args[0] == "loops" && i < 140; i++) Loops(i);
        if (args[0] == "namesake") Namesake();
        if (args[0] == "multicore") ProfileOptimization.SetProfileRoot(Path.GetTempPath());
        if (args[0] == "multicore-context") AssemblyLoadContext.Default.SetProfileOptimizationRoot(Path.GetTempPath());
    }
}
