// A report: the data of one pass, with what it was read from. It owns the data, which the caller
// frees with report_data_free, and borrows the rest.
#pragma once

#include "analysis/report/report_data.h"

struct report {
    const char *recording; // the path, as the user gave it
    struct selection selection;
    struct report_data data;
    bool shows_all; // the text has every finding and every site
};
