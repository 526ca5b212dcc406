using System.Globalization;
using CsvHelper;

namespace Storefront.Services;

public interface ISalesJournal
{
    void Append(Sale sale);
}

// One writer serves all rows. A real shop would give it a file.
public sealed class SalesJournal : ISalesJournal, IDisposable
{
    private readonly CsvWriter _csv = new(TextWriter.Null, CultureInfo.InvariantCulture);

    public void Append(Sale sale)
    {
        lock (_csv)
        {
            _csv.WriteRecord(sale); // advised: csvhelper
            _csv.NextRecord();
        }
    }

    public void Dispose() => _csv.Dispose();
}
