using HandlebarsDotNet;

namespace Storefront.Services;

public interface IMailer
{
    string Receipt(Order order);
    string Reminder(Order order);
}

public class Mailer : IMailer
{
    private const string ReceiptText = "Thank you, {{Customer.Name}}. You paid {{Total}}.";
    private const string ReminderText = "{{Customer.Name}}, order {{Id}} is waiting for you.";

    private readonly HandlebarsTemplate<object, object> _receipt = Handlebars.Compile(ReceiptText); // advised: handlebars

    public string Receipt(Order order) => _receipt(order);

    public string Reminder(Order order) => Render(ReminderText, order);

    private static string Render(string text, object model)
    {
        var template = Handlebars.Compile(text); // misuse: handlebars
        return template(model);
    }
}
