#include "agent/runtime/detours.h"

#include "agent/core/profiler.h"
#include "agent/runtime/code.h"
#include "agent/runtime/method_shape.h"
#include "arch/arch.h"
#include "metadata/lookup.h"

#include <stdatomic.h>

enum {
    // The runtime lists the first version, and then the others from the newest on.
    VERSIONS_CHECKED = 6
};

static atomic_bool has_patching_library;

// Compilers start a method with a jump in two cases: it leads into the method's own loop, or the
// whole method is one tail call.
static bool starts_with_detour(const struct module *module, uint32_t token, uintptr_t start)
{
    uint64_t size = code_size_at(start);
    const uint8_t *code = (const uint8_t *)start; // NOLINT(performance-no-int-to-ptr)
    struct arch_jump jump = size ? arch_jump_at(code, size) : (struct arch_jump){0};
    if (!jump.size || (jump.is_direct && jump.operand - start < size))
        return false;
    // Precompiled code calls only through the cells of its own image.
    bool leaves_image = jump.operand && modules_contain(start) && !modules_contain(jump.operand);
    return jump.size != size || leaves_image || !method_makes_calls(module, token);
}

static bool has_detour_in(const struct module *module, uint32_t token, function_id function,
                          rejit_id version)
{
    struct code_versions code;
    code_list_versions(function, version, &code);
    bool is_found = false;
    for (uint32_t i = 0; !is_found && i < code.count; i++)
        is_found = code.starts[i] && starts_with_detour(module, token, code.starts[i]);
    code_versions_free(&code);
    return is_found;
}

static const struct module *module_with(module_id id, uint32_t token)
{
    const struct module *module = module_find(id);
    bool has_it = module && module->has_metadata && token_table(token) == TABLE_METHOD_DEF &&
                  tables_has(&module->metadata.tables, token);
    return has_it ? module : NULL;
}

bool detour_is_on(module_id module, uint32_t token)
{
    const struct module *known = module_with(module, token);
    function_id function = 0;
    // It fails for a method whose type has not been loaded, which has no code either.
    if (!known || method_is_generic(known, token) ||
        clr_get_function_from_token(profiler_info(), module, token, &function) != S_OK)
        return false;
    rejit_id versions[VERSIONS_CHECKED];
    uint32_t count = 0;
    if (clr_get_rejit_ids(profiler_info(), function, VERSIONS_CHECKED, &count, versions) < 0)
        count = 0;
    for (uint32_t i = 0; i < count && i < VERSIONS_CHECKED; i++)
        if (versions[i] && has_detour_in(known, token, function, versions[i]))
            return true;
    return has_detour_in(known, token, function, 0);
}

void detours_note_module(const struct module *module)
{
    if (module->has_metadata && lookup_type(&module->metadata, "MonoMod.Core", "IDetourFactory"))
        has_patching_library = true;
}

bool detours_are_renewed(void)
{
    return has_patching_library;
}

bool detour_may_be_hidden(module_id module, uint32_t token)
{
    const struct module *known = has_patching_library ? module_with(module, token) : NULL;
    return known && (ARCH_PATCHES_MAY_HIDE || method_is_generic(known, token));
}
