// Stands between the real runtime and the real agent, to produce the ReJIT failures that the
// runtime cannot be made to. The runtime loads it as its profiler. Variables:
//   FAULT_AGENT    the agent's path
//   FAULT_MOMENT   one of MOMENT_NAMES
//   FAULT_TOKEN    the method that is hit
//   FAULT_STATUS   the HRESULT
//   FAULT_TIMES    how often it is hit
//   FAULT_TRIGGER  the method whose compilation delivers a late error
//   FAULT_PLACED   a file to create once a request for the method has reached the runtime
#include "clr/callback.h"
#include "clr/info.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum moment {
    DURING_REQUEST, // the method is left out of the request, and ReJITError comes at once
    LATER,          // likewise, but ReJITError comes on the thread that compiles the trigger
    WHOLE_REQUEST,  // a request that holds the method returns the status, and does nothing
    SET_BODY,       // SetILFunctionBody returns it
    SET_MAP,        // SetILInstrumentedCodeMap returns it
    INSTANTIATION,  // ReJITError names the instantiation that is being compiled
    NULL_MODULE,    // the request goes through, and ReJITError comes without a module
    STRAY,          // the request goes through, and callbacks come that nobody asked for
    MOMENT_COUNT
};

static const char *const MOMENT_NAMES[MOMENT_COUNT] = {
    "request", "later", "whole", "body", "map", "instantiation", "null-module", "stray"};

enum {
    SLOT_CREATE_INSTANCE = 3,
    SLOT_SET_BODY = 4,
    SLOT_SET_MAP = 5,
    SLOT_REQUEST_WITH_INLINERS = 96,
    NIL_METHOD = 0x06000000,
    ABSENT_METHOD = 0x06FFFFFF,
    WILD_ID = 0xBAD0, // in the lowest pages, which are never mapped
};

// clang-format off
COM_METHOD(SLOT_CREATE_INSTANCE, factory_create,
           (void *self, void *outer, const struct guid *id, void *result), (self, outer, id, result))
COM_METHOD(ON_INITIALIZE, agent_initialize, (void *self, void *info), (self, info))
COM_METHOD(ON_JIT_COMPILATION_STARTED, agent_jit_started,
           (void *self, function_id function, clr_bool may_block), (self, function, may_block))
COM_METHOD(ON_REJIT_COMPILATION_STARTED, agent_rejit_started,
           (void *self, function_id function, rejit_id version, clr_bool may_block),
           (self, function, version, may_block))
COM_METHOD(ON_GET_REJIT_PARAMETERS, agent_get_parameters,
           (void *self, module_id module, uint32_t token, void *control), (self, module, token, control))
COM_METHOD(ON_REJIT_ERROR, agent_rejit_error,
           (void *self, module_id module, uint32_t token, function_id function, hresult status),
           (self, module, token, function, status))
// clang-format on

static struct {
    enum moment moment;
    uint32_t token, trigger;
    hresult status;
    atomic_long times;
} fault;

static void *agent, *agent_factory;
static struct clr_info *runtime;
static atomic_uintptr_t owed_module; // of an error that is yet to be delivered

static bool strikes(enum moment moment, uint32_t token)
{
    return fault.moment == moment && token == fault.token && fault.times-- > 0;
}

struct proxy {
    const com_function *table;
    struct com_object *real;
};

// The calls take only integers and pointers, and a callee ignores those that it has no use for.
// NOLINTBEGIN(bugprone-macro-parentheses)
typedef uintptr_t word;
#define WORDS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j
#define FORWARDER(slot)                                                                   \
    static hresult forward_##slot(struct proxy *self, WORDS)                              \
    {                                                                                     \
        typedef hresult (*call)(void *, WORDS);                                           \
        return ((call)self->real->table[slot])(self->real, a, b, c, d, e, f, g, h, i, j); \
    }
#define ENTRY(slot) (com_function) forward_##slot,
// clang-format off
#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define EACH_SLOT(X) TEN(X, ) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4) TEN(X, 5) TEN(X, 6) \
    TEN(X, 7) TEN(X, 8) TEN(X, 9) TEN(X, 10)
EACH_SLOT(FORWARDER)
static com_function info_table[] = {EACH_SLOT(ENTRY)};
static com_function control_table[] = {TEN(ENTRY, )};
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

static hresult refuse(void)
{
    return fault.status;
}

// The agent has no probe for these methods, so it must not touch the control.
static void send_strays(module_id module)
{
    (void)agent_rejit_error(agent, module, NIL_METHOD, 0, fault.status);
    (void)agent_rejit_error(agent, module, ABSENT_METHOD, 0, fault.status);
    (void)agent_rejit_error(agent, WILD_ID, fault.token, WILD_ID, fault.status);
    (void)agent_get_parameters(agent, module, NIL_METHOD, NULL);
    (void)agent_get_parameters(agent, module, ABSENT_METHOD, NULL);
    (void)agent_get_parameters(agent, WILD_ID, fault.token, NULL);
}

// Returns whether the runtime is to be asked for the method.
static bool meet_request(module_id module, uint32_t token)
{
    if (strikes(DURING_REQUEST, token)) {
        (void)agent_rejit_error(agent, module, token, 0, fault.status);
        return false;
    }
    if (strikes(LATER, token)) {
        owed_module = module;
        return false;
    }
    if (strikes(NULL_MODULE, token))
        (void)agent_rejit_error(agent, 0, token, 0, fault.status);
    if (strikes(STRAY, token))
        send_strays(module);
    return true;
}

static void tell_placed(void)
{
    const char *path = getenv("FAULT_PLACED");
    FILE *file = path ? fopen(path, "we") : NULL;
    if (file)
        (void)fclose(file);
}

static hresult request(void *self, uint32_t flags, uint32_t count, const module_id *modules,
                       const uint32_t *tokens)
{
    (void)self;
    for (uint32_t i = 0; i < count; i++)
        if (strikes(WHOLE_REQUEST, tokens[i]))
            return fault.status;
    for (uint32_t i = 0; i < count; i++) {
        if (!meet_request(modules[i], tokens[i]))
            continue;
        hresult status =
            clr_request_rejit_with_inliners(runtime, flags, 1, &modules[i], &tokens[i]);
        if (status < 0)
            return status;
        if (tokens[i] == fault.token)
            tell_placed();
    }
    return S_OK;
}

// Each version of ICorProfilerInfo extends the one before, so one table serves them all.
static hresult query_info(struct proxy *self, const struct guid *id, void **result)
{
    hresult status = com_query(self->real, id, result);
    if (status == S_OK)
        *result = self;
    return status;
}

static hresult initialize(void *self, void *unknown)
{
    static struct proxy info = {info_table, NULL};
    (void)self;
    hresult status = com_query(unknown, &IID_INFO_13, &runtime);
    info.real = (struct com_object *)runtime;
    info_table[SLOT_QUERY_INTERFACE] = (com_function)query_info;
    info_table[SLOT_REQUEST_WITH_INLINERS] = (com_function)request;
    return status == S_OK ? agent_initialize(agent, &info) : status;
}

static hresult get_parameters(void *self, module_id module, uint32_t token, void *control)
{
    (void)self;
    struct proxy faulty = {control_table, control};
    bool is_hit = strikes(SET_BODY, token) || strikes(SET_MAP, token);
    return agent_get_parameters(agent, module, token, is_hit ? &faulty : control);
}

static uint32_t token_of(function_id function, module_id *module)
{
    class_id type = 0;
    uint32_t token = 0;
    (void)clr_get_function_info(runtime, function, &type, module, &token);
    return token;
}

static hresult jit_started(void *self, function_id function, clr_bool may_block)
{
    (void)self;
    module_id module = 0;
    if (owed_module && token_of(function, &module) == fault.trigger && module == owed_module) {
        owed_module = 0;
        (void)agent_rejit_error(agent, module, fault.token, 0, fault.status);
    }
    return agent_jit_started(agent, function, may_block);
}

static hresult rejit_started(void *self, function_id function, rejit_id version, clr_bool may_block)
{
    (void)self;
    module_id module = 0;
    if (strikes(INSTANTIATION, token_of(function, &module)))
        (void)agent_rejit_error(agent, module, fault.token, function, fault.status);
    return agent_rejit_started(agent, function, version, may_block);
}

// The agent's callbacks make no use of their object, so the others can be called as they are.
static hresult create_instance(void *self, void *outer, const struct guid *id, void **result)
{
    static com_function table[CALLBACK_SLOT_COUNT];
    static struct com_object callbacks = {table};
    (void)self;
    hresult status = factory_create(agent_factory, outer, id, &agent);
    if (status != S_OK)
        return status;
    memcpy(table, ((struct com_object *)agent)->table, sizeof table);
    table[ON_INITIALIZE] = (com_function)initialize;
    table[ON_GET_REJIT_PARAMETERS] = (com_function)get_parameters;
    table[ON_JIT_COMPILATION_STARTED] = (com_function)jit_started;
    table[ON_REJIT_COMPILATION_STARTED] = (com_function)rejit_started;
    *result = &callbacks;
    return S_OK;
}

static const char *setting(const char *name)
{
    const char *text = getenv(name);
    if (!text)
        abort();
    return text;
}

static void read_fault(void)
{
    while (strcmp(MOMENT_NAMES[fault.moment], setting("FAULT_MOMENT")) != 0)
        if (++fault.moment == MOMENT_COUNT)
            abort();
    fault.token = (uint32_t)strtoul(setting("FAULT_TOKEN"), NULL, 0);
    fault.trigger = (uint32_t)strtoul(setting("FAULT_TRIGGER"), NULL, 0);
    fault.status = (hresult)strtoul(setting("FAULT_STATUS"), NULL, 0);
    fault.times = strtol(setting("FAULT_TIMES"), NULL, 0);
    control_table[fault.moment == SET_BODY ? SLOT_SET_BODY : SLOT_SET_MAP] = (com_function)refuse;
}

typedef hresult get_class_object(const struct guid *wanted, const struct guid *id, void **result);
get_class_object DllGetClassObject;

hresult DllGetClassObject(const struct guid *wanted, const struct guid *id, void **result)
{
    static com_function table[] = {TEN(ENTRY, )};
    static struct proxy factory = {table, NULL};
    read_fault();
    void *library = dlopen(setting("FAULT_AGENT"), RTLD_NOW);
    void *symbol = library ? dlsym(library, "DllGetClassObject") : NULL;
    if (!symbol)
        abort();
    get_class_object *get_agent_factory = NULL;
    memcpy(&get_agent_factory, &symbol, sizeof symbol);
    hresult status = get_agent_factory(wanted, id, &agent_factory);
    table[SLOT_CREATE_INSTANCE] = (com_function)create_instance;
    factory.real = agent_factory;
    *result = &factory;
    return status;
}
