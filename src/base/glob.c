#include "base/glob.h"

// Returns the bytes of one UTF-8 character. In a .NET name, `::` counts as one character too.
static struct span character_at(struct span text, size_t at, unsigned options)
{
    size_t end = at + 1;
    if (options & GLOB_DOTNET_NAME && text.data[at] == ':' && end < text.size &&
        text.data[end] == ':')
        end++;
    while (text.data[at] >= 0x80 && end < text.size && (text.data[end] & 0xC0) == 0x80)
        end++;
    return (struct span){text.data + at, end - at};
}

// Returns a number that orders characters by their code points, without regard to ASCII case.
static uint32_t rank_of(struct span character)
{
    uint32_t rank = 0;
    for (size_t i = 0; i < character.size; i++)
        rank = rank << 8 | glob_lower(character.data[i]);
    return rank;
}

// If the glob has a class such as `[:digit:]` at `*at`, steps over it and tests `byte` against it.
static bool take_class(struct span glob, size_t *at, uint8_t byte, bool *is_member)
{
    static const struct {
        char name[sizeof "[:xdigit:]"];
        char ranges[sizeof "!/:@[`{~"]; // pairs of a first and a last character
    } classes[] = {
        {"[:alnum:]", "09AZaz"},   {"[:alpha:]", "AZaz"},
        {"[:blank:]", "\t\t  "},   {"[:cntrl:]", "\x01\x1F\x7F\x7F"},
        {"[:digit:]", "09"},       {"[:graph:]", "!~"},
        {"[:lower:]", "az"},       {"[:print:]", " ~"},
        {"[:punct:]", "!/:@[`{~"}, {"[:space:]", "\t\r  "},
        {"[:upper:]", "AZ"},       {"[:xdigit:]", "09AFaf"},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (!span_starts_with((struct span){glob.data + *at, glob.size - *at}, classes[i].name))
            continue;
        for (const char *range = classes[i].ranges; *range; range += 2)
            *is_member |= byte >= (uint8_t)range[0] && byte <= (uint8_t)range[1];
        *at += strlen(classes[i].name);
        return true;
    }
    return false;
}

// Steps over one character of a set, and any `\` before it, and returns its rank.
static uint32_t take_member(struct span glob, size_t *at)
{
    *at += glob.data[*at] == '\\' && *at + 1 < glob.size;
    struct span member = character_at(glob, *at, 0);
    *at += member.size;
    return rank_of(member);
}

// Tests the character against the set whose `[` is at `at`. Returns the offset after the set's `]`,
// or 0 if the set is never closed.
static size_t test_set(struct span glob, size_t at, struct span character, bool *is_match)
{
    at++;
    bool is_negated = at < glob.size && (glob.data[at] == '!' || glob.data[at] == '^');
    at += is_negated;
    bool is_member = false;
    // A `]` that comes first is a member, and does not close the set.
    for (size_t first = at; at < glob.size && (at == first || glob.data[at] != ']');) {
        if (take_class(glob, &at, character.data[0], &is_member))
            continue;
        uint32_t low = take_member(glob, &at);
        uint32_t high = low;
        if (at + 1 < glob.size && glob.data[at] == '-' && glob.data[at + 1] != ']') {
            at++;
            high = take_member(glob, &at);
        }
        is_member |= low <= rank_of(character) && rank_of(character) <= high;
    }
    *is_match = is_member != is_negated;
    return at < glob.size ? at + 1 : 0;
}

// Compares one character of the text with the part of the glob at `at`, which is not a `*`. Returns
// the offset of the glob's next part, or 0 if they do not match.
static size_t match_character(struct span glob, size_t at, struct span character, unsigned options)
{
    if (glob.data[at] == '?')
        return at + 1;
    if (options & GLOB_SHELL_SETS) {
        bool is_match = false;
        size_t end = glob.data[at] == '[' ? test_set(glob, at, character, &is_match) : 0;
        if (end)
            return is_match ? end : 0;
        if (glob.data[at] == '\\' && ++at == glob.size)
            return 0;
    }
    uint8_t first = glob.data[at];
    if (options & GLOB_DOTNET_NAME ? glob_fold(first) != glob_fold(character.data[0])
                                   : glob_lower(first) != glob_lower(character.data[0]))
        return 0;
    struct span wanted = character_at(glob, at, options);
    return first < 0x80 || span_equals(wanted, character) ? at + wanted.size : 0;
}

static size_t skip_blanks(struct span text, size_t at, unsigned options)
{
    while (options & GLOB_DOTNET_NAME && at < text.size && glob_is_blank(text.data[at]))
        at++;
    return at;
}

// A shortcut over the text that cannot match the glob's byte `wanted`, if that is plain ASCII.
static size_t skip_to(struct span text, size_t at, uint8_t wanted)
{
    if (wanted != '?' && wanted < 0x80)
        while (at < text.size && glob_lower(text.data[at]) != glob_lower(wanted))
            at++;
    return at;
}

static bool has_wildcard(struct span glob)
{
    for (size_t at = 0; at < glob.size; at++)
        if (glob.data[at] == '*' || glob.data[at] == '?')
            return true;
    return false;
}

// After a mismatch, the latest `*` takes one more character. An earlier `*` never needs to, because
// the latest can take whatever that one would have. This is what bounds the time.
static bool match(struct span glob, struct span text, bool is_part, unsigned options)
{
    bool can_retry = is_part;
    size_t retry_place = 0, retry_at = 0;
    for (size_t place = 0, at = 0;;) {
        place = skip_blanks(glob, place, options);
        at = skip_blanks(text, at, options);
        if (place == glob.size && (is_part || at == text.size))
            return true;
        if (place < glob.size && glob.data[place] == '*') {
            if (++place == glob.size)
                return true;
            can_retry = true;
            retry_place = place;
            retry_at = at;
            continue;
        }
        if (at == text.size)
            return false;
        struct span character = character_at(text, at, options);
        place = place < glob.size ? match_character(glob, place, character, options) : 0;
        at += character.size;
        if (place)
            continue;
        if (!can_retry)
            return false;
        place = retry_place;
        retry_at += character_at(text, retry_at, options).size;
        if (!options)
            retry_at = skip_to(text, retry_at, glob.data[place]);
        at = retry_at;
    }
}

// Filters such as --name run on every row of a recording, so they get a copy of the loop that is
// compiled without the other options.
__attribute__((flatten)) static bool match_simply(struct span glob, struct span text, bool is_part)
{
    return match(glob, text, is_part, 0);
}

bool glob_matches(struct span glob, struct span text, unsigned options)
{
    bool is_part = options & GLOB_PLAIN_MATCHES_PART && !has_wildcard(glob);
    return options & (GLOB_DOTNET_NAME | GLOB_SHELL_SETS) ? match(glob, text, is_part, options)
                                                          : match_simply(glob, text, is_part);
}

static size_t word_count(const struct glob *glob)
{
    return glob->text.size / 64 + 1;
}

// Marks `place` as reached. A `*` may match no text, so the place after one is reached too.
static void reach(struct glob *glob, size_t place)
{
    for (;; place++) {
        bool is_end = place == glob->text.size;
        if (!is_end && glob_is_blank(glob->text.data[place]))
            continue;
        uint64_t bit = UINT64_C(1) << place % 64;
        bool was_reached = glob->places[place / 64] & bit;
        glob->places[place / 64] |= bit;
        if (is_end || was_reached || glob->text.data[place] != '*')
            return;
    }
}

struct glob glob_begin(struct span text)
{
    struct glob glob = {0};
    if (text.size <= GLOB_MAX_BYTES) {
        glob.text = text;
        reach(&glob, 0);
    }
    return glob;
}

static void advance(struct glob *glob, size_t place, struct span character)
{
    if (glob->text.data[place] == '*') {
        reach(glob, place);
        return;
    }
    size_t next = match_character(glob->text, place, character, GLOB_DOTNET_NAME);
    if (next)
        reach(glob, next);
}

static void step(struct glob *glob, struct span character)
{
    // Places only move forward, so starting with the last word keeps any from advancing twice.
    for (size_t word = word_count(glob); word-- > 0;) {
        uint64_t before = glob->places[word];
        glob->places[word] = 0;
        for (; before; before &= before - 1) {
            size_t place = word * 64 + (size_t)__builtin_ctzll(before);
            if (place < glob->text.size)
                advance(glob, place, character);
        }
    }
}

void glob_feed(struct glob *glob, struct span text)
{
    for (size_t at = 0; at < text.size && glob_is_alive(glob);) {
        struct span character = character_at(text, at, GLOB_DOTNET_NAME);
        if (!glob_is_blank(character.data[0]))
            step(glob, character);
        at += character.size;
    }
}

void glob_join(struct glob *glob, const struct glob *other)
{
    for (size_t word = 0; word < word_count(glob); word++)
        glob->places[word] |= other->places[word];
}

bool glob_is_alive(const struct glob *glob)
{
    for (size_t word = 0; word < word_count(glob); word++)
        if (glob->places[word])
            return true;
    return false;
}

bool glob_has_matched(const struct glob *glob)
{
    return glob->places[glob->text.size / 64] >> glob->text.size % 64 & 1;
}
