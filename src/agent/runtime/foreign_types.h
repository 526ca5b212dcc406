// Finds what an emitted module's references to other assemblies stand for. Such a reference names
// the very assembly that defines the type, so nothing needs to be loaded. Any thread may call
// these.
#pragma once

#include "agent/runtime/modules.h"
#include "metadata/description.h"

// For `find_tag` of struct describing.
unsigned foreign_type_tag(struct span assembly, struct span path);
// The enum description_flag that keeps `user` from using the type or member, or 0 if it may or that
// is unknown. Call it where module_scope.h may be called.
uint32_t foreign_member_barrier(const struct module *user, const struct description *description);
