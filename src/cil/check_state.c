#include "cil/check_state.h"

#include <stdio.h>

static bool claim_fault(struct check *check, enum check_stage stage, const char *rule,
                        uint32_t offset)
{
    if (stage >= check->fault_stage)
        return false;
    check->fault_stage = stage;
    *check->fault = (struct il_fault){.offset = offset, .rule = rule};
    return true;
}

void check_report(struct check *check, enum check_stage stage, const char *rule, uint32_t offset,
                  const char *format, ...)
{
    if (!claim_fault(check, stage, rule, offset))
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(check->fault->message, sizeof check->fault->message, format, arguments);
    va_end(arguments);
}

void check_report_instruction(struct check *check, enum check_stage stage, const char *rule,
                              const struct instruction *instruction, const char *format, ...)
{
    if (!claim_fault(check, stage, rule, instruction->offset))
        return;
    char *message = check->fault->message;
    size_t room = sizeof check->fault->message;
    (void)snprintf(message, room, "\"%s\" at IL_%04x ", instruction->opcode->name,
                   instruction->offset);
    size_t used = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + used, room - used, format, arguments);
    va_end(arguments);
}
