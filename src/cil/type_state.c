#include "cil/type_state.h"

#include "cil/type_effects.h"

#include <stdio.h>

static struct stack_slot slot_at(const struct type_state *state, uint32_t stack)
{
    return ((const struct stack_slot *)state->slots.data)[stack - 1];
}

void type_state_push(struct type_state *state, struct stack_type type)
{
    buffer_append(&state->slots, &(struct stack_slot){type, state->stack},
                  sizeof(struct stack_slot));
    state->is_lost |= state->slots.failed;
    state->stack = (uint32_t)(state->slots.size / sizeof(struct stack_slot));
}

static struct stack_type pop(struct type_state *state)
{
    state->is_lost |= !state->stack;
    if (state->is_lost)
        return (struct stack_type){0};
    struct stack_slot top = slot_at(state, state->stack);
    state->stack = top.below;
    return top.type;
}

static struct stack_type plain(enum stack_kind kind)
{
    return (struct stack_type){.kind = kind};
}

// Takes the message over.
static void report(struct type_state *state, enum stack_fit fit, const char *rule, uint32_t offset,
                   struct buffer *message)
{
    state->worst = fit;
    *state->fault =
        (struct il_fault){.offset = offset, .rule = rule, .is_harmless = fit != MISFITS};
    (void)snprintf(state->fault->message, sizeof state->fault->message, "%s", buffer_text(message));
    buffer_free(message);
}

static struct buffer begin_message(const struct type_state *state)
{
    struct buffer message = {0};
    buffer_printf(&message, "\"%s\" at IL_%04x ", state->instruction.opcode->name,
                  state->instruction.offset);
    return message;
}

// `role` is such as " for this", and `number` follows it unless 0.
static void note_fit(struct type_state *state, enum stack_fit fit, struct stack_type found,
                     struct stack_type needed, const char *role, size_t number)
{
    if (fit <= state->worst || state->is_lost)
        return;
    struct buffer message = begin_message(state);
    buffer_append_text(&message, "needs ");
    stack_type_append(needed, &message);
    buffer_append_text(&message, role);
    if (number)
        buffer_printf(&message, " %zu", number);
    buffer_append_text(&message, ", and has ");
    stack_type_append(found, &message);
    stack_type_append_remedy(found, needed, &message);
    report(state, fit, fit == MISFITS ? "wrong-type" : "integer-size", state->instruction.offset,
           &message);
}

static void expect(struct type_state *state, struct stack_type found, struct stack_type needed,
                   const char *role, size_t number)
{
    note_fit(state, stack_type_fit(found, needed), found, needed, role, number);
}

static bool find_description(struct type_state *state, struct description *description)
{
    uint32_t token = (uint32_t)state->instruction.operand;
    const struct map_slot *slot = token ? map_find(&state->offsets, token) : NULL;
    struct reader list = reader_of(state->descriptions);
    reader_seek(&list, slot ? slot->number - 1 : list.size);
    if (!description_next(&list, description)) {
        *description = (struct description){0};
        return false;
    }
    state->bytes_read +=
        description->signature.size + description->type.size + description->arguments.size;
    return true;
}

static void check_access(struct type_state *state, const struct description *description)
{
    // The runtime checks no access for these.
    unsigned code = state->instruction.code;
    if (!description->flags || state->worst == MISFITS || code == OP_LDTOKEN ||
        code == OP_CONSTRAINED)
        return;
    struct buffer message = begin_message(state);
    bool is_private = description->flags & DESCRIPTION_IS_PRIVATE;
    struct reader reader = reader_of(description->type);
    struct described_type type;
    (void)described_type_read(&reader, &type);
    buffer_append_text(&message, "uses ");
    stack_type_append_name(type.path, &message);
    buffer_append_text(&message, description->name.size ? "." : "");
    stack_type_append_name(description->name, &message);
    buffer_printf(&message, ", which is %s to the assembly ", is_private ? "private" : "internal");
    stack_type_append_name(type.assembly, &message);
    buffer_append_text(
        &message, "; the emitted assembly needs an IgnoresAccessChecksTo attribute that names it");
    report(state, MISFITS, "no-access", state->instruction.offset, &message);
}

static struct stack_type type_of_letter(char letter, struct stack_type of_token)
{
    static const char letters[] = "ilnIfo";
    static const enum stack_kind kinds[] = {STACK_INT32, STACK_INT64, STACK_NATIVE,
                                            STACK_ENUM,  STACK_REAL,  STACK_OBJECT};
    if (letter == 't' || letter == 'T')
        return letter == 't' ? of_token : stack_type_address_of(of_token);
    const char *found = strchr(letters, letter);
    return plain(found ? kinds[found - letters] : STACK_ANY);
}

static void take_operand(struct type_state *state, char letter, struct stack_type of_token)
{
    struct stack_type found = pop(state);
    enum stack_kind kind = found.kind;
    bool is_reference = kind == STACK_OBJECT || kind == STACK_ADDRESS;
    bool is_branch = state->instruction.opcode->flow == FLOW_BRANCH;
    if (letter == 'a' && (kind == STACK_STRUCT || kind == STACK_REAL))
        note_fit(state, MISFITS, found, plain(STACK_ADDRESS), "", 0);
    else if ((letter == 'N' && (is_reference || kind == STACK_STRUCT)) ||
             (letter == 'c' && (kind == STACK_STRUCT || (is_branch && kind == STACK_REAL))))
        note_fit(state, MISFITS, found, plain(STACK_ENUM), "", 0);
    else if (letter != 'T' || kind != STACK_INT64) // an address may be given as a constant
        expect(state, found, type_of_letter(letter, of_token), "", 0);
}

static void apply_effect(struct type_state *state, const char *effect, struct stack_type of_token)
{
    size_t operands = strcspn(effect, ">");
    for (size_t i = operands; i--;)
        take_operand(state, effect[i], of_token);
    if (effect[operands])
        type_state_push(state, type_of_letter(effect[operands + 1], of_token));
}

// An instance's method or field is reached through a reference, or through a value's address.
static void take_instance(struct type_state *state, const struct description *member)
{
    struct stack_type found = pop(state);
    struct stack_type owner = stack_type_of(member->type, NULL);
    unsigned code = state->instruction.code;
    bool is_field = state->instruction.opcode->operand == OPERAND_FIELD;
    // The value itself may tell what the member's token does not.
    if (!owner.kind && owner.name.size && stack_kind_is_value(found.kind) &&
        span_equals(owner.name, found.name))
        owner = found;
    if (state->is_constrained)
        expect(state, found, plain(STACK_ADDRESS), " for this", 0);
    else if (owner.kind == STACK_OBJECT &&
             !(is_field && found.kind == STACK_ADDRESS && found.pointee != STACK_OBJECT))
        expect(state, found, owner, is_field ? "" : " for this", 0);
    else if (is_field && code != OP_STFLD && found.kind != STACK_OBJECT &&
             stack_kind_is_value(owner.kind))
        return; // a field can be read from a value too
    else if (stack_kind_is_value(owner.kind) &&
             !(code == OP_CALLVIRT && found.kind == STACK_OBJECT))
        expect(state, found, stack_type_address_of(owner), is_field ? "" : " for this", 0);
}

static void apply_field(struct type_state *state, const struct description *field)
{
    unsigned code = state->instruction.code;
    struct reader signature = reader_of(field->signature);
    (void)reader_u8(&signature);
    struct generic_arguments arguments = generic_arguments_of(field);
    struct stack_type type =
        stack_type_of(reader_take(&signature, reader_left(&signature)), &arguments);
    if (code == OP_STFLD || code == OP_STSFLD)
        expect(state, pop(state), type, "", 0);
    if (code <= OP_STFLD)
        take_instance(state, field);
    if (code == OP_LDFLDA || code == OP_LDSFLDA)
        type_state_push(state, stack_type_address_of(type));
    else if (code == OP_LDFLD || code == OP_LDSFLD)
        type_state_push(state, type);
}

static void apply_call(struct type_state *state, const struct description *callee)
{
    unsigned code = state->instruction.code;
    struct reader reader = reader_of(callee->signature);
    struct method_signature method;
    if (!described_method_read(&reader, &method) || method.kind == SIGNATURE_VARARG) {
        state->is_lost = true;
        return;
    }
    struct generic_arguments arguments = generic_arguments_of(callee);
    struct stack_type result = stack_type_of(described_type_take(&reader), &arguments);
    if (code == OP_CALLI)
        take_operand(state, 'n', result);

    // The arguments come off in the other order than the signature's.
    struct stack_type storage[8];
    struct buffer given = buffer_in(storage, sizeof storage);
    for (uint32_t i = 0; i < method.parameter_count && !state->is_lost; i++) {
        struct stack_type argument = pop(state);
        buffer_append(&given, &argument, sizeof argument);
    }
    state->is_lost |= given.failed;
    if (method.has_this && !method.explicit_this && code != OP_NEWOBJ)
        take_instance(state, callee);
    for (uint32_t i = 1; i <= method.parameter_count && !state->is_lost; i++)
        expect(state, ((const struct stack_type *)given.data)[method.parameter_count - i],
               stack_type_of(described_type_take(&reader), &arguments), " for argument", i);
    buffer_free(&given);
    if (code == OP_NEWOBJ)
        type_state_push(state, stack_type_of(callee->type, NULL));
    else if (!method.returns_void)
        type_state_push(state, result);
}

static struct stack_type variable_at(const struct buffer *variables, uint64_t index)
{
    const struct stack_type *types = (const struct stack_type *)variables->data;
    return index < variables->size / sizeof *types ? types[index] : plain(STACK_ANY);
}

// False if the instruction is not about an argument or a local.
static bool apply_variable(struct type_state *state)
{
    const struct instruction *instruction = &state->instruction;
    unsigned code = instruction->code;
    enum operand_kind operand = instruction->opcode->operand;
    bool is_numbered = code >= OP_LDARG_0 && code <= OP_STLOC_3;
    if (!is_numbered && (operand < OPERAND_SHORT_ARGUMENT || operand > OPERAND_LOCAL))
        return false;
    bool is_argument = is_numbered ? code <= OP_LDARG_3 : operand <= OPERAND_ARGUMENT;
    struct stack_type type =
        variable_at(is_argument ? &state->arguments : &state->locals,
                    is_numbered ? (code - OP_LDARG_0) % 4 : (uint64_t)instruction->operand);
    if (instruction->opcode->pops)
        expect(state, pop(state), type, "", 0);
    else if (code == OP_LDARGA_S || code == OP_LDLOCA_S || code == OP_LDARGA || code == OP_LDLOCA)
        type_state_push(state, stack_type_address_of(type));
    else
        type_state_push(state, type);
    return true;
}

// Both operands of arithmetic or of a comparison. References may be compared with each other and
// with native integers, and pointers may be added to.
static void apply_binary(struct type_state *state)
{
    unsigned code = opcode_widened(state->instruction.code);
    bool is_comparison = state->instruction.opcode->flow == FLOW_BRANCH || code >= OP_CEQ;
    bool is_shift = code >= OP_SHL && code <= OP_SHR_UN;
    struct stack_type right = pop(state);
    struct stack_type left = pop(state);
    bool has_address = left.kind == STACK_ADDRESS || right.kind == STACK_ADDRESS;
    bool has_object = left.kind == STACK_OBJECT || right.kind == STACK_OBJECT;
    if (left.kind == STACK_STRUCT || right.kind == STACK_STRUCT)
        note_fit(state, MISFITS, left.kind == STACK_STRUCT ? left : right, plain(STACK_ENUM), "",
                 0);
    else if (left.kind == STACK_REAL || right.kind == STACK_REAL)
        expect(state, left.kind == STACK_REAL ? right : left, plain(STACK_REAL),
               " for both operands", 0);
    else if (has_object && is_comparison && !has_address)
        expect(state, left.kind == STACK_OBJECT ? right : left, plain(STACK_OBJECT),
               " for both operands", 0);
    else if (!is_shift && (left.kind == STACK_INT64 || right.kind == STACK_INT64) && !has_address &&
             !has_object)
        expect(state, left.kind == STACK_INT64 ? right : left, plain(STACK_INT64),
               " for both operands", 0);

    if (state->instruction.opcode->flow == FLOW_BRANCH)
        return;
    bool is_alike = left.kind == right.kind || is_shift;
    enum stack_kind kind = has_address || has_object || !is_alike ? STACK_ANY : left.kind;
    // The result of arithmetic on enums is no enum.
    type_state_push(state, plain(is_comparison         ? STACK_INT32
                                 : kind == STACK_VALUE ? STACK_ENUM
                                                       : kind));
}

static void apply_other(struct type_state *state)
{
    const struct opcode *opcode = state->instruction.opcode;
    if (state->instruction.code == OP_RET) {
        if (state->returns_value)
            expect(state, pop(state), state->result, " to return", 0);
    } else if (opcode->pops == 2) {
        apply_binary(state);
    } else {
        // dup, neg and not
        struct stack_type top = pop(state);
        if (opcode->pushes == 1 && top.kind == STACK_STRUCT)
            note_fit(state, MISFITS, top, plain(STACK_ENUM), "", 0);
        for (unsigned i = 0; i < opcode->pushes; i++)
            type_state_push(state, top);
    }
}

void type_state_step(struct type_state *state)
{
    const struct opcode *opcode = state->instruction.opcode;
    struct description description = {0};
    if (opcode_takes_token(opcode) && find_description(state, &description))
        check_access(state, &description);
    const char *effect = type_effect_of(opcode_widened(state->instruction.code));
    if (effect)
        apply_effect(state, effect,
                     opcode->operand == OPERAND_TYPE ? stack_type_of(description.type, NULL)
                                                     : plain(STACK_ANY));
    else if (opcode->operand == OPERAND_FIELD)
        apply_field(state, &description);
    else if (opcode_takes_token(opcode))
        apply_call(state, &description);
    else if (!apply_variable(state))
        apply_other(state);
    state->is_constrained = state->instruction.code == OP_CONSTRAINED ||
                            (state->is_constrained && opcode->flow == FLOW_PREFIX);
}

size_t type_state_join(struct type_state *state, uint32_t offset, uint32_t first, uint32_t second)
{
    size_t work = 0;
    for (; first && second && first != second && state->worst != MISFITS; work++) {
        struct stack_slot a = slot_at(state, first), b = slot_at(state, second);
        if (stack_type_fit(a.type, b.type) == MISFITS &&
            stack_type_fit(b.type, a.type) == MISFITS) {
            struct buffer message = {0};
            buffer_printf(&message, "IL_%04x is reached with ", offset);
            stack_type_append(b.type, &message);
            buffer_printf(&message, " from IL_%04x, and with ", state->instruction.offset);
            stack_type_append(a.type, &message);
            buffer_append_text(&message, " on another path");
            bool second_is_wider = b.type.kind == STACK_OBJECT || b.type.kind == STACK_REAL;
            stack_type_append_remedy(second_is_wider ? a.type : b.type,
                                     second_is_wider ? b.type : a.type, &message);
            report(state, MISFITS, "join-type", offset, &message);
        }
        first = a.below;
        second = b.below;
    }
    return work;
}
