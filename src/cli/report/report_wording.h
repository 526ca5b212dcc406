// A finding in figures and in words. The words may hold unescaped text from the recorded program.
#pragma once

#include "analysis/findings/findings.h"

struct finding_size {
    uint64_t count;
    uint64_t live;
    const char *unit;
};

struct finding_size report_finding_size(const struct site_row *row);
void report_evidence(const struct site_row *row, struct buffer *out);
void report_advice(const struct site_row *row, struct buffer *out);
