// Reads which native function a P/Invoke stands for, from its module's metadata.
//
// Imports are appended to the caller's buffer, each as two counted texts: the library as it is
// declared, and the entry point. Those that call the runtime itself are left out. Any thread may
// call these, while it keeps the module loaded.
#pragma once

#include "agent/runtime/modules.h"

// Whether the MethodDef or MemberRef is a P/Invoke. `out` may be NULL. A MemberRef is known only if
// its module went through native_imports_publish, and gives each overload that it could mean.
bool native_imports_of(const struct module *module, uint32_t token, struct buffer *out);
// False if the module's image has no P/Invoke, and no module has published one. It is quick.
bool native_imports_are_possible(const struct module *module);

// Every P/Invoke of a module that has an image.
void native_imports_of_image(const struct module *module, struct buffer *out);
// Those of one TypeDef in an emitted module.
void native_imports_of_emitted_type(const struct module *module, uint32_t type, struct buffer *out);
// The one with this id, in a module that has an image.
void native_imports_of_function(const struct module *module, function_id function,
                                struct buffer *out);

// Remembers the public P/Invokes of a module that has a file, for other modules to refer to.
void native_imports_publish(const struct module *module);
