// Lets SQLite write a database into an output's draft, which has no name to open it by.
#pragma once

#include "export/output.h"

#include <sqlite3.h>

// Returns SQLite's status. Close `database` whatever that is. One can be open at a time, and it
// must keep no journal. A failed write is noted in the output.
int sqlite_file_open(struct output *output, sqlite3 **database);
