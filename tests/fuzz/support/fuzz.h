// What the fuzz targets share.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

// libFuzzer calls this with each input.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

// Reads the span's ends, so that the sanitizer sees one that points astray.
void fuzz_touch(struct span span);

// A path inside a folder of this process's own. It lasts until eight more have been asked for.
__attribute__((format(printf, 1, 2))) const char *fuzz_path(const char *format, ...);
void fuzz_write(const char *path, struct span bytes);
// Removes all that the folder holds.
void fuzz_clear_folder(void);
