// Reads, line by line, a text file that people edit.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct text_file {
    const char *path;
    struct buffer text; // UTF-8
    struct span rest;
    size_t line; // the number of the line last taken
};

// Takes UTF-8, or UTF-16 with a byte order mark. `noun` names the kind of file in messages.
// Close the file even if this fails.
bool text_file_open(struct text_file *file, const char *path, const char *noun, size_t max_mib,
                    struct error *error);
void text_file_close(struct text_file *file);

// The next line that is not blank and does not start with # or ;, trimmed. False at the end.
bool text_file_next(struct text_file *file, struct span *line);
// Sets a message that starts with the path and `file->line`, and returns false.
__attribute__((format(printf, 3, 4))) bool
text_file_fail(const struct text_file *file, struct error *error, const char *format, ...);

// Blanks are spaces, tabs and no-break spaces.
struct span text_trim(struct span text);
// Takes what precedes the first blank, and trims the rest.
struct span text_take_word(struct span *rest);
// What precedes the first word that starts with # or ;.
struct span text_without_comment(struct span text);
// Whether the text is `word`, in any letter case.
bool text_is_word(struct span text, const char *word);

// The arguments of "%.*s" for as much of a span as a message can quote.
#define TEXT_QUOTE(span) \
    (int)((span).size < 100 ? (span).size : 100), (span).size ? (const char *)(span).data : ""
