// The smallest program: what a recording costs and holds when nothing happens.
using System;

static class Hello
{
    static void Main() => Console.WriteLine("Hello, world");
}
