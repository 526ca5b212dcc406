#include "agent/runtime/code_heaps.h"

#include "agent/core/agent.h"
#include "agent/runtime/modules.h"
#include "agent/runtime/unload_guard.h"
#include "metadata/lookup.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    // The runtime keeps its entry stubs in executable pieces of this size, which hold no methods.
    STUB_PIECE_BYTES = 16 * 1024,
    // What a rundown takes, with room for a slower machine; docs/performance.md has the method.
    // Dynamic methods cannot be counted, so they are charged by the room that they take.
    NS_PER_BYTE = 30,
    NS_PER_METHOD = 5000,
    NS_PER_METHOD_ON_8 = 25000, // it cannot be asked to leave out the maps from IL to code
};

// Every unload starts in the finalizer of LoaderAllocatorScout, so while that has no code there was
// none, even before the agent came. This look-up loads nothing. It fails while the type is not
// loaded, which is until the first collectible context is made.
enum unload_history code_heaps_unload_history(void)
{
    const struct module *core = modules_core_library();
    if (!core || unload_guard_count())
        return UNLOADS_SOME;
    uint32_t type = lookup_type(&core->metadata, "System.Reflection", "LoaderAllocatorScout");
    uint32_t method = lookup_method(&core->metadata, type, "Finalize", "(): void");
    function_id finalizer = 0;
    hresult status =
        method ? clr_get_function_from_token(agent.info, core->runtime_id, method, &finalizer)
               : E_FAIL;
    if (status == E_INVALIDARG)
        return UNLOADS_IMPOSSIBLE_SO_FAR;
    uint32_t versions = 0;
    if (status == S_OK)
        status = clr_get_native_code_start_addresses(agent.info, finalizer, 0, 0, &versions, NULL);
    return status == S_OK && !versions ? UNLOADS_NONE_YET : UNLOADS_SOME;
}

static const char *read_hex(const char *text, uint64_t *value)
{
    static const char digits[] = "0123456789abcdef";
    for (const char *digit = NULL; *text && (digit = strchr(digits, *text)); text++)
        *value = *value * 16 + (uint64_t)(digit - digits);
    return *text ? text + 1 : text;
}

// A line of /proc/self/maps is "START-END rwxp OFFSET DEVICE INODE PATH". The runtime maps its code
// from a memory file, or from none if W^X is off.
static uint64_t heap_bytes_in(const char *line)
{
    uint64_t start = 0, end = 0;
    const char *rest = read_hex(read_hex(line, &start), &end);
    bool is_code = strlen(rest) > 2 && rest[2] == 'x' &&
                   (!strchr(rest, '/') || strstr(rest, "/memfd:doublemapper"));
    return is_code && end - start > STUB_PIECE_BYTES ? end - start : 0;
}

uint64_t code_heaps_bytes(void)
{
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0)
        return UINT64_MAX;
    char chunk[4096];
    char line[160] = ""; // enough for the start of the path
    size_t length = 0;
    uint64_t bytes = 0;
    ssize_t size = 0;
    while ((size = read(maps, chunk, sizeof chunk)) > 0) {
        for (ssize_t i = 0; i < size; i++) {
            if (chunk[i] == '\n') {
                line[length] = '\0';
                bytes += heap_bytes_in(line);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = chunk[i];
            }
        }
    }
    (void)close(maps);
    return size < 0 ? UINT64_MAX : bytes;
}

uint64_t code_heaps_rundown_ns(uint64_t bytes, uint64_t ordinary_methods)
{
    uint64_t each_ns = agent.runtime_major == 8 ? NS_PER_METHOD_ON_8 : NS_PER_METHOD;
    return bytes * NS_PER_BYTE + ordinary_methods * each_ns;
}
