#include "cli/report/report_forms.h"

#include "base/text.h"
#include "view/emit.h"
#include "view/report/report_json.h"

void report_as_json(const struct report *report, struct buffer *out)
{
    emit_begin();
    emit_line(out, report_json(report, AUDIENCE_OWNER));
}

void report_append_command(const struct report *report, const char *command, struct buffer *out)
{
    buffer_printf(out, "jitledger %s %s", command, report->recording[0] == '-' ? "./" : "");
    text_append_quoted(out, span_of(report->recording));
}

const char *report_bar(uint64_t value, uint64_t peak)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t tallest = COUNT_OF(bars) - 1;
    double share = peak ? (double)value / (double)peak : 0;
    return bars[(size_t)(share * (double)tallest + 0.25)];
}
