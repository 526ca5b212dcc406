#include "metadata/keywords.h"

enum {
    DECIMAL = ELEMENT_OBJECT + 1 // has a keyword, but no element type
};

#define TYPE(name, keyword)                                 \
    {                                                       \
        "System." name, sizeof("System." name) - 1, keyword \
    }

static const struct {
    const char *full_name;
    size_t size;
    const char *keyword;
} TYPES[] = {
    [ELEMENT_VOID] = TYPE("Void", "void"),
    [ELEMENT_BOOLEAN] = TYPE("Boolean", "bool"),
    [ELEMENT_CHAR] = TYPE("Char", "char"),
    [ELEMENT_I1] = TYPE("SByte", "sbyte"),
    [ELEMENT_U1] = TYPE("Byte", "byte"),
    [ELEMENT_I2] = TYPE("Int16", "short"),
    [ELEMENT_U2] = TYPE("UInt16", "ushort"),
    [ELEMENT_I4] = TYPE("Int32", "int"),
    [ELEMENT_U4] = TYPE("UInt32", "uint"),
    [ELEMENT_I8] = TYPE("Int64", "long"),
    [ELEMENT_U8] = TYPE("UInt64", "ulong"),
    [ELEMENT_R4] = TYPE("Single", "float"),
    [ELEMENT_R8] = TYPE("Double", "double"),
    [ELEMENT_STRING] = TYPE("String", "string"),
    [ELEMENT_TYPEDBYREF] = TYPE("TypedReference", "System.TypedReference"),
    [ELEMENT_I] = TYPE("IntPtr", "nint"),
    [ELEMENT_U] = TYPE("UIntPtr", "nuint"),
    [ELEMENT_OBJECT] = TYPE("Object", "object"),
    [DECIMAL] = TYPE("Decimal", "decimal"),
};

const char *keyword_of_type(struct span full_name)
{
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (span_equals(full_name,
                        (struct span){(const uint8_t *)TYPES[i].full_name, TYPES[i].size}))
            return TYPES[i].keyword;
    }
    return NULL;
}

enum element_type element_of_type(struct span full_name)
{
    for (enum element_type element = ELEMENT_VOID; element <= ELEMENT_OBJECT; element++)
        if (TYPES[element].size && full_name.size == TYPES[element].size &&
            span_is(full_name, TYPES[element].full_name))
            return element;
    return 0;
}

const char *keyword_of_element(enum element_type element)
{
    return element <= ELEMENT_OBJECT ? TYPES[element].keyword : NULL;
}

const char *full_name_of_element(enum element_type element)
{
    return element <= ELEMENT_OBJECT ? TYPES[element].full_name : NULL;
}
