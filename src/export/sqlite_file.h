// Lets SQLite write a database into an output's atomic file, which has no name yet to open it by.
// The state is static, so only one thread may use it.
#pragma once

#include "export/output.h"

#include <sqlite3.h>

// Returns SQLite's status. Close `database` even after a failure. Only one can be open at a time,
// and it must keep no journal. A failed write is noted in the output.
int sqlite_file_open(struct output *output, sqlite3 **database);
