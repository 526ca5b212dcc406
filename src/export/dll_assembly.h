// Builds an assembly from recorded methods, for a decompiler. Each site becomes a static class, and
// each body a method of it. It copies what it needs of a row, and is for one thread.
#pragma once

#include "metadata/builder.h"
#include "view/methods/method_row.h"

#define DLL_NAMESPACE "Generated"

// Zeroed memory is an empty assembly.
struct dll_assembly {
    struct builder builder;
    struct buffer classes;
    struct map class_places; // by the hash of the name: its index plus one
    struct map bodies;       // a set, by class and body
    uint16_t runtime_major;
    size_t method_count;
    // The folders of the assemblies that the process had loaded, each with a terminator.
    struct buffer folders;
};

enum dll_outcome {
    DLL_ADDED,
    DLL_ADDED_IN_PART, // an instruction whose token is unknown became `throw null`
    DLL_REPEATED,      // its class has that body already
    DLL_HIDDEN,        // its IL spells a secret
    DLL_UNDESCRIBED,   // the recording lacks the types of its body
    DLL_NO_ROOM,
    DLL_OUTCOMES
};

// Whether it is generated code, of which the recording may have a body.
bool dll_takes(const struct record_compilation *compiled);
void dll_append_class_name(const struct method_row *row, struct buffer *out);

enum dll_outcome dll_assembly_add(struct dll_assembly *assembly, const struct method_row *row);
// Adds to `folders` those of the event's process.
void dll_assembly_note_folders(struct dll_assembly *assembly, const struct event *event);
// Appends the file. False when memory runs out.
bool dll_assembly_write(struct dll_assembly *assembly, struct buffer *out);
void dll_assembly_free(struct dll_assembly *assembly);
