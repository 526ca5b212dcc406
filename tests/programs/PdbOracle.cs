// Prints the sequence points of portable PDBs, as System.Reflection.Metadata reads them, in the
// same form as tests/tools/pdb_dump.c. Usage: PdbOracle FILE...
using System;
using System.IO;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

using var output = new StreamWriter(Console.OpenStandardOutput());
foreach (string path in args)
{
    using var provider = MetadataReaderProvider.FromPortablePdbStream(File.OpenRead(path));
    MetadataReader pdb = provider.GetMetadataReader();
    foreach (DocumentHandle document in pdb.Documents)
        output.WriteLine($"document {pdb.GetString(pdb.GetDocument(document).Name)}");
    foreach (MethodDebugInformationHandle method in pdb.MethodDebugInformation)
    {
        foreach (SequencePoint point in pdb.GetMethodDebugInformation(method).GetSequencePoints())
        {
            int document = MetadataTokens.GetRowNumber(point.Document);
            int line = point.IsHidden ? 0 : point.StartLine;
            output.WriteLine($"{MetadataTokens.GetRowNumber(method)} {point.Offset} {document} {line}");
        }
    }
}
