// The library's one export, through which the runtime gets the agent's callbacks.
#include "agent/session/callbacks.h"

// The same ids as AGENT_CLASS_ID and AGENT_BESIDE_CLASS_ID.
static const struct guid beside_class_id = GUID(6A1D7C53, 93B4, 4E0F, 8C27, 5F3E1B9D04A6);
static const struct guid class_id = GUID(6A1D7C52, 93B4, 4E0F, 8C27, 5F3E1B9D04A6);

// The runtime loads one profiler at a time, and makes its object at once.
static bool is_asked_beside;

static hresult query_interface(void *self, const struct guid *id, void **result)
{
    bool is_ours = guid_equals(id, &IID_UNKNOWN) || guid_equals(id, &IID_CLASS_FACTORY);
    *result = is_ours ? self : NULL;
    return is_ours ? S_OK : E_NOINTERFACE;
}

// The factory is static, so there is nothing to count or to lock.
static hresult ignore(void)
{
    return S_OK;
}

static hresult create_instance(void *self, void *outer, const struct guid *id, void **result)
{
    (void)self;
    (void)outer;
    return com_query(callbacks_object(is_asked_beside), id, result);
}

__attribute__((visibility("default"))) hresult
DllGetClassObject(const struct guid *wanted_class, const struct guid *id, void **result);

hresult DllGetClassObject(const struct guid *wanted_class, const struct guid *id, void **result)
{
    static const com_function table[] = {
        (com_function)query_interface, (com_function)ignore, (com_function)ignore,
        (com_function)create_instance, (com_function)ignore,
    };
    static struct com_object factory = {table};
    *result = NULL;
    is_asked_beside = guid_equals(wanted_class, &beside_class_id);
    if (!is_asked_beside && !guid_equals(wanted_class, &class_id))
        return CLASS_E_CLASSNOTAVAILABLE;
    return query_interface(&factory, id, result);
}
