// "json" prints a broad run of Newtonsoft.Json. "il PATH" writes an assembly that C# could not
// have made, loads it, and prints what its methods return.
if (args[0] == "json") await Serialisation.Run();
else HandWritten.Run(args[1]);
