#include "cli/command_list.h"

// A row X(NAME) stands for `const struct command command_NAME`, which that command's file defines.
// clang-format off
#define EACH_COMMAND(X) \
    X(run)              \
    X(attach)           \
    X(env)              \
    X(top)              \
    X(report)           \
    X(methods)          \
    X(show)             \
    X(probe)            \
    X(diff)             \
    X(audit)            \
    X(export)           \
    X(import)           \
    X(ps)               \
    X(doctor)           \
    X(completion)
// clang-format on

#define DECLARE(name) extern const struct command command_##name;
#define ADDRESS(name) &command_##name,

EACH_COMMAND(DECLARE)

const struct command *const command_list[] = {EACH_COMMAND(ADDRESS) NULL};

int command_list_run(const struct command *command, int argc, char **argv)
{
    return command->main(&(struct invocation){
        .command = command, .all_commands = command_list, .argc = argc, .argv = argv});
}
