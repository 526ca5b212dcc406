#include "base/glob.h"

static size_t word_count(const struct glob *glob)
{
    return glob->text.size / 64 + 1;
}

// Marks `place`, and those after it that take no text to reach.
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

// The bytes of one UTF-8 character, or of `::`.
static struct span character_at(struct span text, size_t at)
{
    size_t end = at + 1;
    if (text.data[at] == ':' && end < text.size && text.data[end] == ':')
        end++;
    while (text.data[at] >= 0x80 && end < text.size && (text.data[end] & 0xC0) == 0x80)
        end++;
    return (struct span){text.data + at, end - at};
}

static void advance(struct glob *glob, size_t place, struct span character)
{
    struct span wanted = character_at(glob->text, place);
    uint8_t first = wanted.data[0];
    if (first == '*')
        reach(glob, place);
    else if (first >= 0x80 ? span_equals(wanted, character)
                           : first == '?' || glob_fold(first) == glob_fold(character.data[0]))
        reach(glob, place + wanted.size);
}

static void step(struct glob *glob, struct span character)
{
    // The last word first: places only move on, so none is advanced twice.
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
        struct span character = character_at(text, at);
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
