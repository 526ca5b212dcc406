#include "agent/stacks/call_site.h"

#include "agent/core/profiler.h"
#include "cil/decode.h"
#include "metadata/lookup.h"

// Empty unless the module has an image.
static struct span member_name(const struct module *module, uint32_t token)
{
    return module && module->has_metadata ? lookup_member_name(&module->metadata, token)
                                          : (struct span){0};
}

bool call_site_find(const struct module *module, uint32_t method, uint32_t *offset, uint32_t end,
                    function_id callee)
{
    uint32_t start = *offset;
    module_id callee_module = 0;
    uint32_t callee_token = 0;
    struct method_body body;
    if (!callee || start >= end ||
        clr_get_function_info(profiler_info(), callee, NULL, &callee_module, &callee_token) !=
            S_OK ||
        !module_method_body(module, method, &body))
        return false;

    struct span wanted = member_name(module_find(callee_module), callee_token);
    struct reader il = reader_of(body.code);
    reader_seek(&il, start);
    uint32_t found = start;
    unsigned matches = 0;
    for (struct instruction call;
         wanted.size && instruction_next(&il, &call) && call.offset < end;) {
        bool is_call = call.code == OP_CALL || call.code == OP_CALLVIRT || call.code == OP_NEWOBJ;
        if (is_call && span_equals(wanted, member_name(module, (uint32_t)call.operand))) {
            found = call.offset;
            matches++;
        }
    }
    *offset = matches == 1 ? found : start;
    return matches == 1;
}
