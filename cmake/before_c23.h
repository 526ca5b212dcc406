// Included first in all code that the agent links.
//
// From glibc 2.38, _GNU_SOURCE redirects number parsing to C23 variants that older systems lack.
// They differ only in accepting "0b", so the calls are bound to the original functions.
#pragma once

#if defined(__x86_64__)
#define FIRST_GLIBC_VERSION "GLIBC_2.2.5"
#else
#define FIRST_GLIBC_VERSION "GLIBC_2.17"
#endif

#define BIND_BEFORE_C23(name) __asm__(".symver __isoc23_" #name "," #name "@" FIRST_GLIBC_VERSION)

BIND_BEFORE_C23(strtol);
BIND_BEFORE_C23(strtoll);
BIND_BEFORE_C23(strtoul);
BIND_BEFORE_C23(strtoull);
BIND_BEFORE_C23(strtoimax);
BIND_BEFORE_C23(strtoumax);
BIND_BEFORE_C23(sscanf);
BIND_BEFORE_C23(fscanf);
