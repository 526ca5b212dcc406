// Published in each form, to be looked at while it waits for its input to end.
System.Console.WriteLine("ready");
System.Console.In.ReadToEnd();
