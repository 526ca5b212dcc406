// Dynamic methods are kin if their names differ only in numbers, and their signatures look alike.
// That is all there is to tell which site probably made a method from before an attach.
#pragma once

#include "base/hash.h"
#include "record/regex_names.h"

// A hash of the name that ignores its digits.
static inline uint64_t hash_unnumbered(struct span name, uint64_t seed)
{
    size_t start = 0;
    for (size_t i = 0; i <= name.size; i++) {
        if (i < name.size && (name.data[i] < '0' || name.data[i] > '9'))
            continue;
        if (i > start)
            seed = hash_key((struct span){name.data + start, i - start}, seed);
        start = i + 1;
    }
    return seed;
}

// A rundown names no type in a signature but the built-in ones, so all others must hash alike.
static inline uint64_t hash_built_in_types(struct span signature)
{
    uint64_t hash = 0;
    size_t start = 0, nesting = 0;
    bool is_built_in = true;
    for (size_t i = 0; i <= signature.size; i++) {
        uint8_t letter = i < signature.size ? signature.data[i] : ',';
        nesting -= nesting && (letter == '>' || letter == ']' || letter == ')');
        if (i == signature.size || (letter == ',' && nesting == 1) || (letter == ')' && !nesting)) {
            size_t size = is_built_in ? i - start : 0;
            hash = hash_key((struct span){size ? signature.data + start : NULL, size}, hash + 1);
            start = i;
            is_built_in = true;
        }
        nesting += letter == '<' || letter == '[' || letter == '(';
        is_built_in &=
            nesting <= 1 && letter != '?' && letter != '.' && (letter < 'A' || letter > 'Z');
    }
    return hash;
}

// Some generators end a name in a GUID, and not in a number.
static inline struct span name_without_guid(struct span name)
{
    enum {
        GUID_LENGTH = 36
    };
    size_t length = 0;
    static const char letters[] = "0123456789abcdef-";
    while (length < GUID_LENGTH && length < name.size &&
           memchr(letters, name.data[name.size - 1 - length], sizeof letters - 1))
        length++;
    return length == GUID_LENGTH ? (struct span){name.data, name.size - length} : name;
}

// Recordings store this, so it must never change.
static inline uint64_t kin_of(struct span name, struct span signature)
{
    return hash_unnumbered(name_without_guid(text_before_pattern(name)),
                           hash_built_in_types(signature));
}
