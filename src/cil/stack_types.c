#include "cil/stack_types.h"

#include "metadata/keywords.h"

enum {
    LONGEST_NAME = 80
};

struct generic_arguments generic_arguments_of(const struct description *member)
{
    struct reader reader = reader_of(member->type);
    struct described_type type;
    bool is_named = described_type_read(&reader, &type) && described_tag_is_named(type.tag);
    return (struct generic_arguments){is_named ? reader_take(&reader, reader_left(&reader))
                                               : (struct span){0},
                                      member->arguments};
}

static enum stack_kind kind_of(unsigned tag)
{
    switch (tag) {
    case ELEMENT_I8:
    case ELEMENT_U8:
        return STACK_INT64;
    case ELEMENT_R4:
    case ELEMENT_R8:
        return STACK_REAL;
    case ELEMENT_I:
    case ELEMENT_U:
    case ELEMENT_PTR:
    case ELEMENT_FNPTR:
        return STACK_NATIVE;
    case ELEMENT_STRING:
    case ELEMENT_OBJECT:
    case ELEMENT_CLASS:
    case ELEMENT_ARRAY:
    case ELEMENT_SZARRAY:
        return STACK_OBJECT;
    case DESCRIBED_ENUM:
        return STACK_ENUM;
    case DESCRIBED_STRUCT:
        return STACK_STRUCT;
    case ELEMENT_VALUETYPE:
        return STACK_VALUE;
    default:
        return tag >= ELEMENT_BOOLEAN && tag <= ELEMENT_U4 ? STACK_INT32 : STACK_ANY;
    }
}

struct stack_type stack_type_address_of(struct stack_type type)
{
    return (struct stack_type){STACK_ADDRESS, type.kind, type.name};
}

struct stack_type stack_type_of(struct span described, const struct generic_arguments *arguments)
{
    struct reader reader = reader_of(described);
    struct described_type type;
    bool is_address = described_type_read_plain(&reader, &type) && type.tag == ELEMENT_BYREF;
    if (is_address)
        (void)described_type_read_plain(&reader, &type);
    if (arguments && !reader.failed && (type.tag == ELEMENT_VAR || type.tag == ELEMENT_MVAR)) {
        reader = reader_of(type.tag == ELEMENT_VAR ? arguments->of_type : arguments->of_method);
        for (uint64_t i = 0; i < type.number && !reader.failed; i++)
            (void)described_type_take(&reader);
        (void)described_type_read_plain(&reader, &type);
    }
    struct stack_type result = {0};
    if (!reader.failed) {
        const char *keyword = keyword_of_element(type.tag);
        result =
            (struct stack_type){kind_of(type.tag), .name = keyword ? span_of(keyword) : type.path};
    }
    return is_address ? stack_type_address_of(result) : result;
}

static bool have_one_name(struct stack_type a, struct stack_type b)
{
    return !a.name.size || !b.name.size || span_equals(a.name, b.name);
}

static enum stack_fit fit_integer(struct stack_type found, enum stack_kind needed)
{
    if ((found.kind == STACK_INT32 && needed == STACK_INT64) ||
        (found.kind == STACK_INT64 && needed == STACK_INT32))
        return FITS_ONCE_CONVERTED;
    bool is_reference = found.kind == STACK_OBJECT || found.kind == STACK_ADDRESS;
    return stack_kind_is_integer(found.kind) || found.kind == STACK_VALUE ||
                   (is_reference && needed == STACK_NATIVE)
               ? FITS
               : MISFITS;
}

// Code that takes a reference for a native integer, or the reverse, does so on purpose.
static bool fits_other(struct stack_type found, struct stack_type needed)
{
    switch (needed.kind) {
    case STACK_OBJECT:
        return found.kind == STACK_OBJECT || found.kind == STACK_NATIVE ||
               (found.kind == STACK_ADDRESS && !found.pointee);
    case STACK_ADDRESS:
        return found.kind == STACK_ADDRESS || found.kind == STACK_NATIVE ||
               (found.kind == STACK_INT64 && needed.pointee != STACK_INT64);
    case STACK_STRUCT:
        return (found.kind == STACK_STRUCT || found.kind == STACK_VALUE) &&
               have_one_name(found, needed);
    case STACK_VALUE:
        return stack_kind_is_integer(found.kind) || found.kind == STACK_VALUE ||
               (found.kind == STACK_STRUCT && have_one_name(found, needed));
    default:
        return found.kind == needed.kind;
    }
}

enum stack_fit stack_type_fit(struct stack_type found, struct stack_type needed)
{
    if (!found.kind || !needed.kind)
        return FITS;
    if (stack_kind_is_integer(needed.kind))
        return fit_integer(found, needed.kind);
    return fits_other(found, needed) ? FITS : MISFITS;
}

void stack_type_append_name(struct span name, struct buffer *out)
{
    size_t size = name.size < LONGEST_NAME ? name.size : LONGEST_NAME;
    while (size < name.size && size && (name.data[size] & 0xC0) == 0x80)
        size--;
    for (size_t i = 0; i < size; i++) {
        if (name.data[i] != '`') {
            buffer_append_u8(out, name.data[i] ? name.data[i] : '.');
            continue;
        }
        while (i + 1 < size && name.data[i + 1] >= '0' && name.data[i + 1] <= '9')
            i++;
        buffer_append_text(out, "<>");
    }
    buffer_append_text(out, size < name.size ? "..." : "");
}

void stack_type_append(struct stack_type type, struct buffer *out)
{
    static const struct {
        const char *alone, *before_name;
    } words[] = {
        [STACK_ANY] = {"a value", "a value of type "},
        [STACK_INT32] = {"an int", "a value of type "},
        [STACK_INT64] = {"a long", "a value of type "},
        [STACK_NATIVE] = {"a native integer", "a value of type "},
        [STACK_ENUM] = {"an integer", "the enum "},
        [STACK_REAL] = {"a floating-point number", "a value of type "},
        [STACK_OBJECT] = {"an object reference", "a reference to "},
        [STACK_ADDRESS] = {"an address", "the address of a "},
        [STACK_STRUCT] = {"a struct", "the struct "},
        [STACK_VALUE] = {"a value", "a value of type "},
    };
    bool is_named = type.name.size && !(type.kind == STACK_OBJECT && span_is(type.name, "object"));
    buffer_append_text(out, is_named ? words[type.kind].before_name : words[type.kind].alone);
    if (is_named)
        stack_type_append_name(type.name, out);
    if (is_named && type.kind == STACK_ADDRESS)
        buffer_append_text(out, " variable");
}

static const char *remedy_for(struct stack_type found, struct stack_type needed)
{
    if (needed.kind == STACK_ADDRESS)
        return found.kind == STACK_OBJECT && needed.pointee != STACK_OBJECT
                   ? "\"unbox\" is probably missing"
                   : "load its address, with \"ldarga\", \"ldloca\" or \"ldflda\"";
    if (found.kind == STACK_ADDRESS)
        return found.pointee == STACK_OBJECT
                   ? "\"ldind.ref\" is probably missing, or the address was loaded by mistake"
               : needed.kind == STACK_OBJECT
                   ? "\"constrained.\", or else \"ldobj\" and \"box\", is probably missing"
                   : "\"ldobj\" is probably missing, or the address was loaded by mistake";
    if (needed.kind == STACK_OBJECT)
        return "\"box\" is probably missing";
    if (found.kind == STACK_OBJECT)
        return "\"unbox.any\" is probably missing";
    bool is_number = stack_kind_is_integer(found.kind) || found.kind == STACK_REAL;
    if (is_number && needed.kind == STACK_REAL)
        return "\"conv.r8\" or \"conv.r4\" is probably missing";
    if (is_number && stack_kind_is_integer(needed.kind))
        return needed.kind == STACK_INT64 ? "\"conv.i8\" is probably missing"
                                          : "\"conv.i4\" is probably missing";
    if (span_is(needed.name, "System.Nullable`1"))
        return "\"newobj\" of the Nullable is probably missing";
    if (span_is(found.name, "System.Nullable`1"))
        return "a call that gets the Nullable's value is probably missing";
    return found.kind == STACK_STRUCT && !needed.name.size
               ? "a struct's operators are methods, which must be called"
               : NULL;
}

void stack_type_append_remedy(struct stack_type found, struct stack_type needed, struct buffer *out)
{
    const char *remedy = remedy_for(found, needed);
    if (remedy)
        buffer_printf(out, "; %s", remedy);
}
