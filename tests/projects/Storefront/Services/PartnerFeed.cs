using System.Xml.Serialization;

namespace Storefront.Services;

public interface IPartnerFeed
{
    string Describe(Product product);
    string Offer(Product product);
}

public class PartnerFeed : IPartnerFeed
{
    public string Describe(Product product)
    {
        var serializer = new XmlSerializer(typeof(Product)); // advised: xml
        return Write(serializer, product);
    }

    // Only the two simplest constructors reuse the assembly that they generate.
    public string Offer(Product product)
    {
        var serializer = new XmlSerializer(typeof(Product), new XmlRootAttribute("offer")); // misuse: xml
        return Write(serializer, product);
    }

    private static string Write(XmlSerializer serializer, object value)
    {
        using var text = new StringWriter();
        serializer.Serialize(text, value);
        return text.ToString();
    }
}
