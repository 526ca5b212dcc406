// Makes one request of a process's runtime, and prints the answer.
//   runtime_client PID rundown               a line per method: address, size, name, signature
//   runtime_client PID attach CLASS_ID PATH  the status
#include "diagnostics/rundown_session.h"
#include "diagnostics/runtime.h"

#include <inttypes.h>
#include <stdio.h>

static bool print_method(void *out, const struct rundown_method *method)
{
    return fprintf(out, "%" PRIx64 "\t%" PRIx64 "\t%.*s\t%.*s\n", method->address,
                   method->code_bytes, (int)method->name.size, method->name.data,
                   (int)method->signature.size, method->signature.data) > 0;
}

static bool ask(const struct target *target, int count, char **words, struct error *error)
{
    if (count == 1 && strcmp(words[0], "rundown") == 0)
        return rundown_list_dynamic_methods(target, (struct silent_provider){"Nobody", 0},
                                            print_method, stdout, error);
    if (count != 3 || strcmp(words[0], "attach") != 0)
        return error_set(error, "unknown request");
    uint32_t status = 0;
    return runtime_attach_profiler(target, words[1], words[2], &status, error) &&
           printf("0x%08X\n", status) > 0;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    struct target target;
    struct error error = {""};
    bool is_done =
        target_find(&target, argv[1], &error) && ask(&target, argc - 2, argv + 2, &error);
    target_close(&target);
    if (!is_done)
        (void)fprintf(stderr, "%s\n", error.message);
    return !is_done;
}
