#include "cil/type_effects.h"

#include "base/span.h"

// The codes of ECMA-335 III.1.2.1, in order.
static const struct {
    uint16_t first, last;
    char effect[6];
} effects[] = {
    {0x00, 0x01, ""},    // nop, break
    {0x14, 0x14, ">o"},  // ldnull
    {0x15, 0x20, ">i"},  // ldc.i4
    {0x21, 0x21, ">l"},  // ldc.i8
    {0x22, 0x23, ">f"},  // ldc.r4, ldc.r8
    {0x26, 0x26, "?"},   // pop
    {0x27, 0x27, ""},    // jmp
    {0x38, 0x38, ""},    // br
    {0x39, 0x3A, "c"},   // brfalse, brtrue
    {0x45, 0x45, "I"},   // switch
    {0x46, 0x4B, "a>i"}, // ldind
    {0x4C, 0x4C, "a>l"},   {0x4D, 0x4D, "a>n"},   {0x4E, 0x4F, "a>f"},  {0x50, 0x50, "a>o"},
    {0x51, 0x51, "ao"}, // stind
    {0x52, 0x54, "ai"},    {0x55, 0x55, "al"},    {0x56, 0x57, "af"},   {0x67, 0x69, "c>i"}, // conv
    {0x6A, 0x6A, "c>l"},   {0x6B, 0x6C, "N>f"},   {0x6D, 0x6D, "c>i"},  {0x6E, 0x6E, "c>l"},
    {0x70, 0x70, "TT"},  // cpobj
    {0x71, 0x71, "T>t"}, // ldobj
    {0x72, 0x72, ">o"},  // ldstr
    {0x74, 0x75, "o>o"}, // castclass, isinst
    {0x76, 0x76, "N>f"}, // conv.r.un
    {0x79, 0x79, "o>T"}, // unbox
    {0x7A, 0x7A, "o"},   // throw
    {0x81, 0x81, "Tt"},  // stobj
    {0x82, 0x84, "c>i"}, // conv.ovf.un
    {0x85, 0x85, "c>l"},   {0x86, 0x88, "c>i"},   {0x89, 0x89, "c>l"},  {0x8A, 0x8B, "c>n"},
    {0x8C, 0x8C, "t>o"},  // box
    {0x8D, 0x8D, "I>o"},  // newarr
    {0x8E, 0x8E, "o>n"},  // ldlen
    {0x8F, 0x8F, "oI>T"}, // ldelema
    {0x90, 0x95, "oI>i"}, // ldelem
    {0x96, 0x96, "oI>l"},  {0x97, 0x97, "oI>n"},  {0x98, 0x99, "oI>f"}, {0x9A, 0x9A, "oI>o"},
    {0x9B, 0x9B, "oIn"}, // stelem
    {0x9C, 0x9E, "oIi"},   {0x9F, 0x9F, "oIl"},   {0xA0, 0xA1, "oIf"},  {0xA2, 0xA2, "oIo"},
    {0xA3, 0xA3, "oI>t"},                         // ldelem and stelem with a token
    {0xA4, 0xA4, "oIt"},   {0xA5, 0xA5, "o>t"},   // unbox.any
    {0xB3, 0xB8, "c>i"},                          // conv.ovf
    {0xB9, 0xBA, "c>l"},   {0xC2, 0xC2, "?>T"},   // refanyval
    {0xC3, 0xC3, "f>f"},                          // ckfinite
    {0xC6, 0xC6, "T>?"},                          // mkrefany
    {0xD0, 0xD0, ">?"},                           // ldtoken
    {0xD1, 0xD2, "c>i"},                          // conv.u2, conv.u1
    {0xD3, 0xD5, "c>n"},                          // conv.i, conv.ovf.i, conv.ovf.u
    {0xDC, 0xDD, ""},                             // endfinally, leave
    {0xDF, 0xDF, "an"},                           // stind.i
    {0xE0, 0xE0, "c>n"},                          // conv.u
    {0x100, 0x100, ">?"},                         // arglist
    {0x106, 0x106, ">n"},                         // ldftn
    {0x107, 0x107, "o>n"}, {0x10F, 0x10F, "I>n"}, // localloc
    {0x111, 0x111, "I"},                          // endfilter
    {0x112, 0x114, ""},                           // prefixes
    {0x115, 0x115, "T"},                          // initobj
    {0x116, 0x116, ""},                           // constrained.
    {0x117, 0x117, "aaI"},                        // cpblk
    {0x118, 0x118, "aII"},                        // initblk
    {0x119, 0x11A, ""},                           // no., rethrow
    {0x11C, 0x11C, ">i"},                         // sizeof
    {0x11D, 0x11D, "?>?"},                        // refanytype
    {0x11E, 0x11E, ""},                           // readonly.
};

const char *type_effect_of(unsigned code)
{
    for (size_t i = 0; i < COUNT_OF(effects) && effects[i].first <= code; i++)
        if (code <= effects[i].last)
            return effects[i].effect;
    return NULL;
}
