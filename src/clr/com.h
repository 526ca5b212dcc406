// The binary conventions of the runtime's interfaces: an object starts with a pointer to a table of
// functions, and each function takes the object first. The headers of this folder only declare the
// runtime's calls. Which thread may make each is the runtime's rule, and the caller releases any
// interface that it is given.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef int32_t hresult;
typedef int32_t clr_bool;
typedef uint16_t clr_char;

#define S_OK ((hresult)0)
#define S_FALSE ((hresult)1)
#define E_NOINTERFACE ((hresult)0x80004002)
#define E_FAIL ((hresult)0x80004005)
#define E_INVALIDARG ((hresult)0x80070057)
#define E_INSUFFICIENT_BUFFER ((hresult)0x8007007A)
#define E_OUTOFMEMORY ((hresult)0x8007000E)
#define CLASS_E_CLASSNOTAVAILABLE ((hresult)0x80040111)
#define CORPROF_E_DATAINCOMPLETE ((hresult)0x80131351)
#define CORPROF_E_MODULE_IS_DYNAMIC ((hresult)0x8013137A)
#define CORPROF_E_REJIT_NOT_ENABLED ((hresult)0x8013137C)
#define CORPROF_E_FUNCTION_IS_COLLECTIBLE ((hresult)0x8013137E)
#define CORPROF_E_REJIT_INLINING_DISABLED ((hresult)0x80131383)
#define CORPROF_E_MODULE_IS_ENC ((hresult)0x8013138A)
#define CORPROF_E_PROFILER_NOT_ATTACHABLE ((hresult)0x80131368)
#define CORPROF_E_PROFILER_ALREADY_ACTIVE ((hresult)0x8013136A)
#define CORPROF_E_PROFILER_CANCEL_ACTIVATION ((hresult)0x80131375)

struct guid {
    uint32_t first;
    uint16_t second;
    uint16_t third;
    uint8_t rest[8];
};

// Written in the groups of its usual text form.
#define GUID(a, b, c, d, e)                                                               \
    {                                                                                     \
        0x##a, 0x##b, 0x##c,                                                              \
        {                                                                                 \
            0x##d >> 8, 0x##d & 0xFF, 0x##e##ULL >> 40, 0x##e##ULL >> 32 & 0xFF,          \
                0x##e##ULL >> 24 & 0xFF, 0x##e##ULL >> 16 & 0xFF, 0x##e##ULL >> 8 & 0xFF, \
                0x##e##ULL & 0xFF                                                         \
        }                                                                                 \
    }

static inline bool guid_equals(const struct guid *a, const struct guid *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

typedef void (*com_function)(void);

struct com_object {
    const com_function *table;
};

// Defines a C function that calls one slot of an interface. The first parameter is named `self`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define COM_METHOD(slot, name, parameters, arguments)                                \
    static inline hresult name parameters                                            \
    {                                                                                \
        typedef hresult(*slot_type) parameters;                                      \
        return ((slot_type)((const struct com_object *)self)->table[slot])arguments; \
    }
// NOLINTEND(bugprone-macro-parentheses)

enum {
    SLOT_QUERY_INTERFACE,
    SLOT_ADD_REF,
    SLOT_RELEASE
};

// clang-format off
COM_METHOD(SLOT_QUERY_INTERFACE, com_query, (void *self, const struct guid *id, void *result),
           (self, id, result))
COM_METHOD(SLOT_RELEASE, com_release, (void *self), (self))
// clang-format on

static const struct guid IID_UNKNOWN = GUID(00000000, 0000, 0000, C000, 000000000046);
static const struct guid IID_CLASS_FACTORY = GUID(00000001, 0000, 0000, C000, 000000000046);
