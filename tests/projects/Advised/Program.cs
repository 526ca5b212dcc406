// Uses each library of the table of advice wrongly, or as its entry advises.
// Usage: Advised wrong|advised [CALLS [TITLE]]
var calls = args.Length > 1 ? int.Parse(args[1]) : 60;
foreach (var (title, wrong, advised) in Uses.All.Where(use => args.Length < 3 || use.Title == args[2]))
{
    // Compiling a script takes long, a table is made once, and a stub outlives every other collection.
    var times = title switch { "Roslyn scripting" => Math.Min(calls, 16), "Regex: a table" => 1, "Reflection" => calls * 3, _ => calls };
    var clock = new System.Diagnostics.Stopwatch();
    for (var call = 0; call < times; call++)
    {
        (args[0] == "wrong" ? wrong : advised)(call);
        // A leak that slows down looks like a cache that fills, so each keeps its pace however busy the machine is.
        clock.Start();
        var pace = title switch { "Roslyn scripting" => 120, "XmlSerializer" or "Castle" or "EF Core" or "Dapper" => 25, _ => 0 };
        if (args[0] == "wrong")
            Thread.Sleep((int)Math.Max(0, (call + 1) * pace - clock.ElapsedMilliseconds));
        // These two keep their code in weak caches, which a service's collections empty.
        if (title == "Reflection" || (title == "System.Text.Json" && call % 3 == 0))
            Collect();
    }
}
for (var round = 0; round < 4; round++)
    Collect();

static void Collect()
{
    GC.Collect();
    GC.WaitForPendingFinalizers();
}
