#include "analysis/audit/audit_rules.h"

#define INTEROP "System.Runtime.InteropServices."
#define CONTEXT "System.Runtime.Loader.AssemblyLoadContext."

enum match {
    ANY_OVERLOAD,
    WITH_PATH // only if the first parameter is a string
};

// The first row whose prefix matches decides, so an exception must come before its rule.
static const struct {
    const char *prefix;
    enum audit_rule rule;
    enum match match;
} rows[] = {
    {"System.Diagnostics.Process.Start", RULE_STARTS_PROCESS, ANY_OVERLOAD},
    {"Interop.Sys.ForkAndExecProcess", RULE_STARTS_PROCESS, ANY_OVERLOAD},
    {"Microsoft.VisualBasic.Interaction.Shell", RULE_STARTS_PROCESS, ANY_OVERLOAD},

    {"System.IO.FileNotFoundException.", RULE_NONE, ANY_OVERLOAD},
    {"System.IO.FileLoadException.", RULE_NONE, ANY_OVERLOAD},
    {"System.IO.DirectoryNotFoundException.", RULE_NONE, ANY_OVERLOAD},
    {"System.IO.File", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.IO.Directory", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.IO.Drive", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.IO.RandomAccess.", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.IO.Enumeration.", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.IO.IsolatedStorage.", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.IO.MemoryMappedFiles.MemoryMappedFile.", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.IO.Compression.ZipFile", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.IO.Path.GetTempFileName", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.IO.Path.Exists", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.IO.StreamReader..ctor", RULE_FILE_ACCESS, WITH_PATH},
    {"System.IO.StreamWriter..ctor", RULE_FILE_ACCESS, WITH_PATH},
    {"System.Formats.Tar.TarFile.", RULE_FILE_ACCESS, ANY_OVERLOAD},
    {"System.Xml.XmlReader.Create", RULE_FILE_ACCESS, WITH_PATH},
    {"System.Xml.XmlWriter.Create", RULE_FILE_ACCESS, WITH_PATH},
    {"System.Xml.XmlDocument.LoadXml", RULE_NONE, ANY_OVERLOAD},
    {"System.Xml.XmlDocument.Load", RULE_FILE_ACCESS, WITH_PATH},
    {"System.Xml.XmlDocument.Save", RULE_FILE_ACCESS, WITH_PATH},
    {"System.Xml.Linq.XDocument.Load", RULE_FILE_ACCESS, WITH_PATH},
    {"System.Xml.Linq.XDocument.Save", RULE_FILE_ACCESS, WITH_PATH},
    {"Microsoft.VisualBasic.FileIO.", RULE_FILE_ACCESS, ANY_OVERLOAD},

    {"System.Net.Sockets.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.Http.HttpClient", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.Http.HttpMessageInvoker.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.Http.SocketsHttpHandler.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.Http.Json.HttpClientJsonExtensions.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.WebClient.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.WebRequest.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.HttpWebRequest.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.FtpWebRequest.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.HttpListener.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.Dns.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.WebSockets.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.Quic.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.Mail.SmtpClient.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.Net.NetworkInformation.Ping.", RULE_NETWORK_ACCESS, ANY_OVERLOAD},
    {"System.IO.Pipes.NamedPipe", RULE_NETWORK_ACCESS, ANY_OVERLOAD},

    {"System.Reflection.Assembly.Load", RULE_LOADS_ASSEMBLY, ANY_OVERLOAD},
    {"System.Reflection.Assembly.UnsafeLoadFrom", RULE_LOADS_ASSEMBLY, ANY_OVERLOAD},
    {"System.AppDomain.Load", RULE_LOADS_ASSEMBLY, ANY_OVERLOAD},
    {"System.AppDomain.ExecuteAssembly", RULE_LOADS_ASSEMBLY, ANY_OVERLOAD},
    {"System.AppDomain.CreateInstance", RULE_LOADS_ASSEMBLY, ANY_OVERLOAD},
    {"System.Activator.CreateInstanceFrom", RULE_LOADS_ASSEMBLY, ANY_OVERLOAD},
    {CONTEXT "LoadUnmanagedDll", RULE_LOADS_NATIVE_LIBRARY, ANY_OVERLOAD},
    {CONTEXT "Load", RULE_LOADS_ASSEMBLY, ANY_OVERLOAD},
    {INTEROP "NativeLibrary.Load", RULE_LOADS_NATIVE_LIBRARY, ANY_OVERLOAD},
    {INTEROP "NativeLibrary.TryLoad", RULE_LOADS_NATIVE_LIBRARY, ANY_OVERLOAD},
    {INTEROP "NativeLibrary.GetExport", RULE_LOADS_NATIVE_LIBRARY, ANY_OVERLOAD},
    {INTEROP "NativeLibrary.TryGetExport", RULE_LOADS_NATIVE_LIBRARY, ANY_OVERLOAD},

    {INTEROP "Marshal.GetDelegateForFunctionPointer", RULE_RAW_POINTER, ANY_OVERLOAD},
};

enum audit_rule audit_rule_for_callee(struct buffer *callee, struct span signature)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!span_starts_with(buffer_span(callee), rows[i].prefix))
            continue;
        if (rows[i].match == WITH_PATH) {
            if (!span_starts_with(signature, "(string"))
                return RULE_NONE;
            buffer_append_text(callee, "(string)");
        }
        return rows[i].rule;
    }
    return RULE_NONE;
}
