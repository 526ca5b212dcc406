// The Main of each Probe*.cs program, to which support/probes.py appends it.
// An act is a public method of the program's class Acts and its arguments, parted by tabs; each
// prints one line. The acts are the command line's words, or without any the lines of the input.
static class Stage
{
    static void Perform(string act)
    {
        string[] words = act.Split('\t');
        var method = typeof(Acts).GetMethod(words[0]);
        var parameters = method.GetParameters();
        var values = new object[parameters.Length];
        for (int i = 0; i < values.Length; i++)
            values[i] = System.Convert.ChangeType(words[i + 1], parameters[i].ParameterType);
        System.Console.WriteLine(method.Invoke(null, values));
    }

    public static long OnThreads(int count, System.Func<long> work)
    {
        long sum = 0;
        var threads = new System.Threading.Thread[count];
        for (int i = 0; i < count; i++)
            threads[i] = new(() => System.Threading.Interlocked.Add(ref sum, work()));
        foreach (var thread in threads) thread.Start();
        foreach (var thread in threads) thread.Join();
        return sum;
    }

    static void Main(string[] acts)
    {
        foreach (string act in acts) Perform(act);
        if (acts.Length > 0) return;
        System.Console.WriteLine(System.Environment.ProcessId);
        while (System.Console.ReadLine() is string act) Perform(act);
    }
}
