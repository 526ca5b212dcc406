// The fixed words that an option or an argument accepts. The parser, its errors, the help and
// completion all read the same list. The words are constant and never freed.
#pragma once

#include "base/buffer.h"

// Either an array, or a function for words that lie in another table. Zeroed memory has no words.
struct choices {
    const char *const *words;
    size_t count;
    const char *(*word_at)(size_t index); // returns NULL past the last word
};

// clang-format off
#define CHOICES(array) {.words = (array), .count = COUNT_OF(array)}
#define CHOICES_FROM(function) {.word_at = (function)}
// clang-format on

// Returns NULL past the last word.
const char *choices_at(const struct choices *choices, size_t index);
// Appends all the words. With ", " and " or " as the separators, that gives "a, b or c".
void choices_append(struct buffer *out, const struct choices *choices, const char *separator,
                    const char *last_separator);
// Finds a word, in any letter case. On failure it prints what `taker`, an option's or a command's
// name, takes.
bool choices_find(const struct choices *choices, const char *taker, const char *text,
                  unsigned *index);

// A word that the user typed, without the blanks around it. A word that is too long to be any
// choice is cut short.
struct word {
    char text[64];
};

struct word word_trim(const char *text, size_t size);
// Takes the first word of a list with commas. After the last word, `*list` is NULL.
struct word word_take(const char **list);
