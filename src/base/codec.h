// One description of a message's fields serves both to write and to read it.
//
// A field that a shorter, older message lacks reads as 0 or empty.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

struct codec {
    struct buffer *out; // NULL when reading
    struct reader in;
};

static inline void codec_number(struct codec *codec, uint64_t *field)
{
    if (codec->out)
        buffer_append_varint(codec->out, *field);
    else
        *field = reader_left(&codec->in) ? reader_varint(&codec->in) : 0;
}

// A number below `count`.
static inline void codec_choice(struct codec *codec, uint64_t *field, uint64_t count)
{
    codec_number(codec, field);
    if (*field >= count)
        codec->in.failed = true;
}

static inline void codec_bytes(struct codec *codec, struct span *field)
{
    if (codec->out)
        buffer_append_counted(codec->out, *field);
    else
        *field = reader_left(&codec->in) ? reader_counted(&codec->in) : (struct span){0};
}
