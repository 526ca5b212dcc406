// Generates code in a library that is one of its own projects.
System.Console.WriteLine(Rules.Apply(() => 42));
