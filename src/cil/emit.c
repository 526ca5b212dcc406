#include "cil/emit.h"

#include "cil/opcodes.h"

void emit(struct buffer *il, unsigned code, int64_t operand)
{
    const struct opcode *opcode = opcode_find(code);
    if (code > UINT8_MAX)
        buffer_append_u8(il, OP_TWO_BYTES);
    buffer_append_u8(il, (uint8_t)code);
    // A look-up that failed gives token 0, which would make the method throw.
    if (opcode && (operand || !opcode_takes_token(opcode)))
        buffer_append(il, &operand, opcode_operand_size(opcode));
    else
        il->failed = true;
}

void emit_native_call(struct buffer *il, uintptr_t function, uint32_t signature)
{
    emit(il, OP_LDC_I8, (int64_t)function);
    emit(il, OP_CONV_I, 0);
    emit(il, OP_CALLI, signature);
}
