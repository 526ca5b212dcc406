// Runs the IL checker on a body whose tokens are those of a module. It borrows its arguments, and
// may run on any thread on which the scope may be used.
#pragma once

#include "cil/body.h"
#include "cil/check.h"
#include "metadata/image.h"

// An il_token_lookup. `scope` is a struct metadata_scope.
struct il_token il_token_in_scope(const void *scope, uint32_t token);

// Checks `body` as the body of the MethodDef `method`. It is IL_UNCHECKED if the signature, the
// locals or the clauses cannot be read. `scope` is the image's own, or one with rows added to it.
enum il_verdict il_check_in_scope(const struct image *image, const struct metadata_scope *scope,
                                  uint32_t method, const struct method_body *body,
                                  struct il_fault *fault);
