#include "arch/arch.h"

#include <elf.h>

uint16_t arch_machine(void)
{
    return EM_X86_64;
}
