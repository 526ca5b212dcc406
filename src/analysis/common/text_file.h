// Reads a text file that people edit, such as a policy or a baseline, line by line.
//
// The struct owns the file's text and borrows the path. Lines point into that text, and last until
// the file is closed.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct text_file {
    const char *path;
    struct buffer text; // UTF-8
    struct span rest;   // the part of `text` that has not been read yet
    size_t line;        // the number of the line that was read last, from 1
};

// Reads the whole file, which may be UTF-8, or UTF-16 with a byte order mark. No-break spaces
// become spaces. `noun` names the kind of file in messages. Close the file even if this fails.
bool text_file_open(struct text_file *file, const char *path, const char *noun, size_t max_mib,
                    struct error *error);
void text_file_close(struct text_file *file);

// Gives the next line, trimmed, and skips those that are blank or start with # or ;. A line may end
// with LF, CRLF or CR. Returns false at the end of the file.
bool text_file_next(struct text_file *file, struct span *line);
// Sets a message that starts with the path and `file->line`, and returns false.
__attribute__((format(printf, 3, 4))) bool
text_file_fail(const struct text_file *file, struct error *error, const char *format, ...);

// Removes blanks from both ends. Blanks are spaces, tabs and byte order marks.
struct span text_trim(struct span text);
// Returns the text before the first blank, and leaves what follows in `rest`, trimmed.
struct span text_take_word(struct span *rest);
// Returns the text before the first word that starts with # or ;.
struct span text_without_comment(struct span text);
// Whether the text is `word`, in any letter case.
bool text_is_word(struct span text, const char *word);

// The two arguments for "%.*s" that quote a span in a message, cut to 100 bytes.
#define TEXT_QUOTE(span) \
    (int)((span).size < 100 ? (span).size : 100), (span).size ? (const char *)(span).data : ""
