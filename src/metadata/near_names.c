// This is the bitap algorithm: each position in the pattern is one bit, so a character of a name
// costs a few instructions however long the pattern is.
#include "metadata/near_names.h"

#include "base/glob.h"

enum {
    PLACES_MAX = 63,
    ERRORS_MAX = 3,
    // These make up a distance. A loose end is a part of the name that the pattern leaves off. One
    // error weighs more than a missing namespace and a missing method together.
    PER_LOOSE_END = 1,
    PER_ERROR = 3,
    SAME_METHOD = 20, // only the last part of the pattern is near
    SAME_TYPE = 40,   // only the parts before the last are near
    FAR = 1000
};

// The pattern, prepared for matching. Bit n stands for the position after n of its characters.
struct needle {
    uint64_t places_after[128]; // by character; bytes from 128 up share these entries
    uint64_t after_any, stars;
    unsigned size, last_part;
};

// Skips generic arguments, which are ignored in both the pattern and the name.
static bool next_character(struct span text, size_t *at, uint8_t *character)
{
    for (size_t depth = 0; *at < text.size;) {
        size_t here = (*at)++;
        uint8_t byte = text.data[here];
        bool follows_name = here && glob_fold(text.data[here - 1]) != '.';
        if (byte == '<' && (depth || follows_name)) {
            depth++;
        } else if (depth) {
            depth -= byte == '>';
        } else if (!glob_is_blank(byte) && !(byte == ':' && here && text.data[here - 1] == ':')) {
            *character = glob_fold(byte) & 0x7F;
            return true;
        }
    }
    return false;
}

static void needle_fill(struct needle *needle, struct span text)
{
    // If the pattern is too long, its end is kept, because that says the most.
    size_t at = text.size > PLACES_MAX ? text.size - PLACES_MAX : 0;
    if (at)
        needle->stars = 1;
    for (uint8_t character; next_character(text, &at, &character);) {
        if (character == '*')
            needle->stars |= UINT64_C(1) << needle->size;
        else if (character == '?')
            needle->after_any |= UINT64_C(1) << ++needle->size;
        else
            needle->places_after[character] |= UINT64_C(1) << ++needle->size;
        if (character == '.')
            needle->last_part = needle->size;
    }
}

// rows[n] holds the places that can be reached with n errors.
static void rows_step(uint64_t *rows, unsigned errors, uint64_t matching, uint64_t stars)
{
    uint64_t by_error = 0;
    for (unsigned n = 0; n <= errors; n++) {
        uint64_t before = rows[n];
        rows[n] = (before << 1 & matching) | (before & stars) | by_error;
        by_error = before | before << 1 | rows[n] << 1;
    }
}

static void rows_start(uint64_t *rows, unsigned errors, unsigned first)
{
    for (unsigned n = 0; n <= errors; n++)
        rows[n] |= ((UINT64_C(2) << n) - 1) << first;
}

static unsigned rows_distance(const uint64_t *rows, unsigned errors, unsigned last)
{
    for (unsigned n = 0; n <= errors; n++)
        if (rows[n] >> last & 1)
            return n * PER_ERROR;
    return FAR;
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

// The least distance between the pattern's characters from `first` to `last`, and any run of whole
// dot-separated parts of the name.
static unsigned distance_between(const struct needle *needle, unsigned first, unsigned last,
                                 struct span name)
{
    if (last <= first)
        return FAR;
    unsigned errors = least((last - first + 1) / 4, ERRORS_MAX), best = FAR;
    uint64_t rows[ERRORS_MAX + 1] = {0};
    rows_start(rows, errors, first);
    size_t at = 0;
    for (uint8_t character; next_character(name, &at, &character);) {
        if (character == '.')
            best = least(best, rows_distance(rows, errors, last) + PER_LOOSE_END);
        rows_step(rows, errors, needle->places_after[character] | needle->after_any, needle->stars);
        if (character == '.')
            rows_start(rows, errors, first);
    }
    return least(best, rows_distance(rows, errors, last));
}

static unsigned distance_of(const struct needle *needle, struct span name, unsigned to_beat)
{
    unsigned distance = distance_between(needle, 0, needle->size, name);
    if (distance < FAR || !needle->last_part || to_beat < SAME_METHOD)
        return distance;
    distance = SAME_METHOD + distance_between(needle, needle->last_part, needle->size, name);
    if (distance < SAME_METHOD + PER_ERROR || to_beat < SAME_TYPE)
        return distance < SAME_METHOD + PER_ERROR ? distance : FAR;
    return SAME_TYPE + distance_between(needle, 0, needle->last_part - 1, name);
}

// Of two equally near names the shorter wins, because it has less that the pattern did not ask for.
static bool is_better(const struct near_names *near, size_t i, unsigned distance, struct span name)
{
    return distance < near->distances[i] ||
           (distance == near->distances[i] && name.size < strlen(near->names[i]));
}

static void insert(struct near_names *near, unsigned distance, struct span name)
{
    for (size_t i = 0; i < near->count; i++)
        if (span_is(name, near->names[i]))
            return;
    size_t place = 0;
    while (place < near->count && !is_better(near, place, distance, name))
        place++;
    if (place == NEAR_NAMES_MAX)
        return;
    near->count += near->count < NEAR_NAMES_MAX;
    for (size_t i = near->count - 1; i > place; i--) {
        memcpy(near->names[i], near->names[i - 1], NEAR_NAME_BYTES);
        near->distances[i] = near->distances[i - 1];
    }
    memcpy(near->names[place], name.data, name.size);
    near->names[place][name.size] = '\0';
    near->distances[place] = distance;
    // Suggestions of a worse class than the best one are dropped.
    while (near->distances[near->count - 1] / SAME_METHOD > near->distances[0] / SAME_METHOD)
        near->count--;
}

void near_names_offer(struct near_names *near, const struct probe_pattern *pattern,
                      struct span name)
{
    if (!name.size || name.size >= NEAR_NAME_BYTES || pattern->token)
        return;
    struct needle needle = {0};
    needle_fill(&needle, pattern->name);
    unsigned distance = distance_of(&needle, name, near->count ? near->distances[0] : FAR);
    // Tabs and line breaks separate the names on their way to the user, so no name may hold one.
    if (distance >= FAR || memchr(name.data, '\t', name.size) || memchr(name.data, '\n', name.size))
        return;
    bool is_unasked = name_is_generated(name) && !name_is_generated(pattern->name);
    insert(near, distance + (is_unasked ? PER_ERROR : 0), name);
}
