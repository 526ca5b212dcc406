using Mono.Cecil;
using Mono.Cecil.Cil;
using static Mono.Cecil.Cil.Instruction;
using static Mono.Cecil.Cil.OpCodes;

// Every method of the class Raw is `static int (int)`, but for Wide.
static class HandWritten
{
    const int Depth = 1_000_000;
    const int WideParameters = 12;

    static MethodDefinition Declare(TypeDefinition type, string name, int parameters = 1)
    {
        var number = type.Module.TypeSystem.Int32;
        var method = new MethodDefinition(name, MethodAttributes.Public | MethodAttributes.Static, number);
        for (int i = 0; i < parameters; i++) method.Parameters.Add(new(number));
        type.Methods.Add(method);
        return method;
    }

    static void Write(MethodDefinition method, params Instruction[] code)
    {
        foreach (var instruction in code) method.Body.Instructions.Add(instruction);
    }

    // Returns `last` for 0, and otherwise leaves for `next(x - 1, 0, ...)`.
    static void WriteTailCall(MethodDefinition method, int last, MethodDefinition next)
    {
        var onward = Create(Ldarg_0);
        Write(method, Create(Ldarg_0), Create(Brtrue_S, onward), Create(Ldc_I4, last), Create(Ret));
        Write(method, onward, Create(Ldc_I4_1), Create(Sub));
        Write(method, next.Parameters.Skip(1).Select(_ => Create(Ldc_I4_0)).ToArray());
        Write(method, Create(Tail), Create(Call, next), Create(Ret));
    }

    static void WriteFault(MethodDefinition method)
    {
        Instruction start = Create(Ldc_I4, 12), fault = Create(Endfinally), end = Create(Ldarg_0);
        Write(method, start, Create(Ldarg_0), Create(Div), Create(Starg_S, method.Parameters[0]));
        Write(method, Create(Leave_S, end), fault, end, Create(Ret));
        method.Body.ExceptionHandlers.Add(new(ExceptionHandlerType.Fault)
        {
            TryStart = start, TryEnd = fault, HandlerStart = fault, HandlerEnd = end,
        });
    }

    // The handler is the end of the method, and the only `ret` comes before the try block.
    static void WriteHandlerLast(MethodDefinition method)
    {
        Instruction exit = Create(Ldarg_0), before = Create(Nop), start = Create(Ldc_I4, 12), handler = Create(Pop);
        Write(method, Create(Br_S, before), exit, Create(Ret), before);
        Write(method, start, Create(Ldarg_0), Create(Div), Create(Starg_S, method.Parameters[0]));
        Write(method, Create(Leave_S, exit), handler, Create(Leave_S, exit));
        method.Body.ExceptionHandlers.Add(new(ExceptionHandlerType.Catch)
        {
            TryStart = start, TryEnd = handler, HandlerStart = handler,
            CatchType = method.Module.TypeSystem.Object,
        });
    }

    static void WriteAssembly(string path)
    {
        var module = ModuleDefinition.CreateModule("HandWritten", ModuleKind.Dll);
        var type = new TypeDefinition("", "Raw", TypeAttributes.Public, module.TypeSystem.Object);
        module.Types.Add(type);

        MethodDefinition even = Declare(type, "Even"), odd = Declare(type, "Odd");
        WriteTailCall(even, 1, odd);
        WriteTailCall(odd, 0, even);
        // More arguments than the caller got: the runtime's helper has to make these calls.
        MethodDefinition narrow = Declare(type, "Narrow"), wide = Declare(type, "Wide", WideParameters);
        WriteTailCall(narrow, 1, wide);
        WriteTailCall(wide, 0, narrow);

        var fault = Declare(type, "Fault");
        WriteFault(fault);
        WriteHandlerLast(Declare(type, "HandlerLast"));
        Write(Declare(type, "Jumps"), Create(Jmp, fault));
        Write(Declare(type, "DeadCode"), Create(Ldarg_0), Create(Ret), Create(Ldc_I4_1), Create(Ret));
        module.Write(path);
    }

    public static void Run(string path)
    {
        WriteAssembly(path);
        var type = System.Reflection.Assembly.LoadFrom(path).GetType("Raw");
        Func<int, int> Find(string name) => type.GetMethod(name).CreateDelegate<Func<int, int>>();

        var small = new Thread(() => Console.WriteLine($"{Find("Even")(Depth)} {Find("Narrow")(Depth)}"), 512 * 1024);
        small.Start();
        small.Join();
        foreach (string name in new[] { "Fault", "HandlerLast", "Jumps", "DeadCode" })
            foreach (int x in new[] { 0, 1, 4 })
                try { Console.Write($"{Find(name)(x)} "); }
                catch (DivideByZeroException) { Console.Write("threw "); }
    }
}
