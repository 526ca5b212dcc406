#include "export/html/pack.h"

#include "view/emit.h"

enum {
    MOST_INFLATION = 16
};

void pack_open(struct pack *pack)
{
    *pack = (struct pack){0};
    pack->bytes.failed = deflateInit(&pack->stream, Z_DEFAULT_COMPRESSION) != Z_OK;
}

void pack_close(struct pack *pack)
{
    (void)deflateEnd(&pack->stream);
    buffer_free(&pack->bytes);
    buffer_free(&pack->line);
}

static void deflate_line(struct pack *pack, int flush)
{
    uint8_t chunk[16384];
    pack->bytes.failed |= pack->line.failed;
    pack->stream.next_in = pack->line.data;
    pack->stream.avail_in = (uInt)pack->line.size;
    for (bool more = true; more && !pack->bytes.failed; more = !pack->stream.avail_out) {
        pack->stream.next_out = chunk;
        pack->stream.avail_out = sizeof chunk;
        pack->bytes.failed = deflate(&pack->stream, flush) == Z_STREAM_ERROR;
        buffer_append(&pack->bytes, chunk, sizeof chunk - pack->stream.avail_out);
    }
    buffer_clear(&pack->line);
}

size_t pack_add(struct pack *pack, json_t *value)
{
    emit_line(&pack->line, value);
    deflate_line(pack, Z_NO_FLUSH);
    return pack->count++;
}

bool pack_has_room(const struct pack *pack, size_t most_bytes)
{
    return pack->bytes.size < most_bytes && pack->stream.total_in < most_bytes * MOST_INFLATION;
}

void pack_finish(struct pack *pack, struct buffer *out)
{
    deflate_line(pack, Z_FINISH);
    out->failed |= pack->bytes.failed;
    html_append_base64(out, buffer_span(&pack->bytes));
}

size_t html_trim(json_t *list, size_t most_bytes)
{
    size_t count = json_array_size(list);
    size_t kept = 0;
    for (size_t bytes = 0; kept < count; kept++) {
        bytes += json_dumpb(json_array_get(list, kept), NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY);
        if (bytes > most_bytes)
            break;
    }
    for (size_t size = count; size > kept; size--)
        (void)json_array_remove(list, size - 1);
    return count - kept;
}

json_t *html_name(struct span name)
{
    if (name.size <= HTML_NAME_BYTES)
        return emit_text_or_null(name);
    size_t size = HTML_NAME_BYTES;
    while (size && (name.data[size] & 0xC0) == 0x80)
        size--;
    struct buffer cut = {0};
    buffer_append(&cut, name.data, size);
    buffer_append_text(&cut, "…");
    return emit_taken_text(&cut);
}

void html_shorten_field(json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    size_t size = json_string_length(value);
    if (json_is_string(value) && (!size || size > HTML_NAME_BYTES))
        emit_field(object, key, html_name(emitted_text(value)));
}

void html_append_base64(struct buffer *out, struct span bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < bytes.size; start += 3) {
        size_t size = bytes.size - start < 3 ? bytes.size - start : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < size; i++)
            bits |= (uint32_t)bytes.data[start + i] << (16 - 8 * i);
        char group[] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= size; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        buffer_append(out, group, sizeof group);
    }
}
