// What depends on the processor that jitledger is built for. Each processor has one file here.
#pragma once

#include <stdint.h>

// This build's processor, as ELF's e_machine numbers it.
uint16_t arch_machine(void);
