// Takes out of the agent all the work on a compilation that another thread could do: naming its
// tokens, hashing, encoding and writing. What is left must ask the runtime, or read the stack,
// while the program's thread stands still. That gives the benchmark a floor.
#include "agent/jit/compilation_writer.h"

void __wrap_compilation_write(const struct active_jit *jit);

void __wrap_compilation_write(UNUSED const struct active_jit *jit)
{
}
