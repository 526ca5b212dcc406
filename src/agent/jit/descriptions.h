// Describes a body's own signature, its locals and its tokens (metadata/description.h), from which
// readers check its types and rebuild it in an assembly. Call it as tokens.h says.
#pragma once

#include "agent/jit/active_jit.h"
#include "agent/jit/tokens.h"

// Appends the list. A token that cannot be described is left out of it.
void descriptions_append(const struct active_jit *jit, const struct module *module,
                         const struct token_list *tokens, struct buffer *list);
