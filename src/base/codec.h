// A codec lets one function, which lists a message's fields, both write and read that message.
//
// A field that a shorter, older message lacks reads as 0 or empty. The buffer and the input stay
// the caller's, and a span that was read points into the input. A codec is for one thread.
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

// A number that must be below `count`. Reading a larger one fails the codec's reader.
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
