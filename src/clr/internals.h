// Private facts about the runtime that hold on every version in versions.h. If a new version
// changes one, it becomes a column there.
#pragma once

// The JIT does not optimise a method that has more than one of these.
enum {
    CLR_MOST_IL_BYTES = 60000,
    CLR_MOST_INSTRUCTIONS = 20000,
    CLR_MOST_BLOCKS = 2000,
    CLR_MOST_VARIABLE_USES = 8000,
};

// No call tells the runtime's own threads from the program's, but it names them.
#define CLR_TIERING_THREAD_PREFIX ".NET Tiered"
#define CLR_BACKGROUND_GC_THREAD ".NET BGC"
#define CLR_FINALIZER_THREAD ".NET Finalizer"

// The runtime's own methods without metadata are named so.
#define CLR_IL_STUB_PREFIX "IL_STUB_"

// The memory file from which the runtime maps its code, unless W^X is off.
#define CLR_CODE_FILE "doublemapper"

enum {
    // An object starts with a pointer to its type. A string or an array goes on with its length.
    CLR_OBJECT_LENGTH_OFFSET = sizeof(void *),
    CLR_STRING_CHARACTERS_OFFSET = sizeof(void *) + 4,
    CLR_ARRAY_ELEMENTS_OFFSET = 2 * sizeof(void *),

    // The word before a compiled method's code points to its header, which holds the method's id
    // and then the number of its unwind entries.
    CLR_CODE_HEADER_METHOD_OFFSET = 3 * sizeof(void *),

    // The runtime keeps its entry stubs in executable pieces of this size, which hold no methods.
    // Where a page of memory is larger, so is a piece.
    CLR_STUB_PIECE_BYTES = 16 * 1024,

    // This many native frames out from a Started callback lies a frame that lasts exactly as long
    // as the compilation. The first two are the runtime's dispatch to profilers. From about the
    // seventh on they belong to the prestub, which outlives a failed compilation.
    CLR_STEPS_TO_JIT_FRAME = 4,
};
