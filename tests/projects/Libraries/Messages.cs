using System.Runtime.CompilerServices;
using MessagePack;

[MessagePackObject]
public class Payment
{
    [Key(0)] public int Cents { get; set; }
}

[MessagePackObject]
public class Refund
{
    [Key(0)] public int Cents { get; set; }
    [Key(1)] public string Reason { get; set; }
}

static class Messages
{
    public static long Handle(int request, bool warmUpAll)
    {
        if (request == 0)
        {
            WarmUp(warmUpAll);
            Ready();
        }
        return Pay(request) + (request % 10 == 9 ? PayBack(request) : 0);
    }

    static void WarmUp(bool all)
    {
        MessagePackSerializer.Serialize(new Payment()); // site: warm-up
        if (all) MessagePackSerializer.Serialize(new Refund());
    }

    // Its compilation marks the end of the warm-up in a recording.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Ready() { }

    static int Pay(int cents) => MessagePackSerializer.Serialize(new Payment { Cents = cents }).Length;

    static int PayBack(int cents) => MessagePackSerializer.Serialize(new Refund { Cents = cents }).Length; // site: refund
}
