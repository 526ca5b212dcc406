// Options as data. A command has a table with one row for each option, and the parser, the help and
// completion all read that table. Rows and their strings are constant; nothing here is freed.
//
//     {"--limit", "N", TAKE_NUMBER(struct methods_request, limit), .help = "at most N rows"},
//
// cli/common/option_values.h has the TAKE_ macros, and cli/common/options.h the shared options.
#pragma once

#include "cli/common/choices.h"

enum {
    MOST_OPTIONS = 64 // of one command
};

// The offset of a member. It is a build error if the member does not have that type.
// NOLINTNEXTLINE(bugprone-macro-parentheses): types cannot stand in parentheses
#define FIELD(type, member, wanted) _Generic(((type *)0)->member, wanted : offsetof(type, member))

// One occurrence of an option on the command line.
struct option_use {
    const struct option_row *option;
    char *text;  // the value, which lies in argv; NULL if the option takes none
    void *field; // the command's request, plus the row's offset
};

enum choice_form {
    CHOICE_ALONE,
    CHOICE_IN_LIST, // the value is one or more choices, with commas between them
    CHOICE_AS_KEY,  // the value is CHOICE=TEXT
};

// How an option appears in the help and in completion. The parser accepts every row's names.
enum option_listing {
    LISTED,
    LISTED_BY_LETTER, // without its long name
    LISTED_WITH_NEXT, // on the next row's line, and with that row's help
    UNLISTED,
};

struct option_row {
    const char *name; // with its dashes
    // What the help calls the value, or NULL if there is none. DIR and FILE complete as paths.
    const char *value;
    char letter; // the short name, or 0

    // Stores the value. On failure it has printed why.
    bool (*take)(const struct option_use *use);
    size_t offset;
    unsigned constant; // for TAKE_CONSTANT
    struct choices choices;
    enum choice_form choice_form;

    const char *help;                        // may have several lines, and ends without a newline
    void (*append_help)(struct buffer *out); // continues `help` with text from another table
    enum option_listing listing;

    // A row with one of these stands for other rows, whose offsets count from its own. `include`
    // is a table of plain rows. `generate` fills a zeroed row, or leaves it zeroed to skip that
    // index, and returns false past the last.
    const struct option_row *include;
    bool (*generate)(size_t index, struct option_row *row);
};

// A table with the included and generated rows in their places.
struct option_list {
    struct option_row rows[MOST_OPTIONS];
    size_t count;
};

enum option_layout {
    LAYOUT_NARROW, // every option starts in the same column
    LAYOUT_WIDE,   // long names stand below each other, with the short names to their left
};

// `table` ends with a zeroed row, and may be NULL. If two rows have the same name the first is
// kept, so a command can describe a shared option in its own words.
void option_list_make(struct option_list *list, const struct option_row *table);
// Finds an option by its whole name, such as "--output" or "-o". Returns NULL if there is none.
const struct option_row *option_list_find(const struct option_list *list, struct span name);
// Appends the lines that list the options in a command's help.
void option_list_append_help(const struct option_list *list, enum option_layout layout,
                             struct buffer *out);
// Appends the help of the row at `index`, without indentation.
void option_list_append_meaning(const struct option_list *list, size_t index, struct buffer *out);
