// The wording of memory that grows although generated code does not.
#include "view/findings/wording.h"
#include "view/units.h"

static struct finding_size size_of(const struct site_row *row)
{
    uint64_t rise = row->other_memory.to_bytes - row->other_memory.from_bytes;
    return (struct finding_size){rise, rise, "bytes"};
}

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct memory_growth *growth = &row->other_memory;
    buffer_printf(out,
                  "memory grows and generated code does not: from %s to %s resident in %s, "
                  "steadily and through %s full collections",
                  units_bytes(growth->from_bytes).text, units_bytes(growth->to_bytes).text,
                  units_duration(growth->duration_ns).text, units_count(row->collections).text);
}

static void append_advice(UNUSED const struct site_row *row, struct buffer *out)
{
    buffer_append_text(
        out,
        "The JIT is not the cause. Look at the managed heap with dotnet-gcdump. If that is flat, "
        "look for native memory, such as the thunks of delegates that a GCHandle keeps.");
}

const struct finding_wording other_memory_wording = {
    .label = "MEMORY",
    .title = "resident memory",
    .size = size_of,
    .evidence = append_evidence,
    .advice = append_advice,
};
