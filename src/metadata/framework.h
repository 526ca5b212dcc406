// Tells the assemblies that come with .NET and ASP.NET Core from those of other libraries, by name.
// Any thread may call it.
#pragma once

#include "base/span.h"

static inline bool assembly_is_of_framework(struct span name)
{
    return span_starts_with(name, "System.") || span_starts_with(name, "Microsoft.AspNetCore") ||
           span_starts_with(name, "Microsoft.Extensions.");
}
