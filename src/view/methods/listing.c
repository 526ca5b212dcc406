#include "view/methods/listing.h"

#include "record/regex_names.h"
#include "view/methods/disassembly.h"

bool listing_read(struct listing *listing, size_t most_lines)
{
    const struct method_row *row = listing->row;
    listing->diagnosis = method_row_diagnose(row);
    if (!row->body)
        return true;
    bool is_read = token_table_read(&listing->tokens, row->body);
    listing->listed = listed_body_of(row->body, &listing->tokens, most_lines);
    return is_read;
}

void listing_free(struct listing *listing)
{
    token_table_free(&listing->tokens);
}

const char *listing_creator_note(const struct listing *listing)
{
    if (listing->row->compiled->origin == ORIGIN_AGENT)
        return "jitledger itself had this method compiled, with a hook in it.";
    if (listing->row->compiled->flags & COMPILED_CREATOR_IS_FIRST_USE)
        return "Its creator is unknown, because the hooks did not see it being made. Its first use "
               "stands in for that.";
    return NULL;
}

const char *listing_il_note(const struct listing *listing)
{
    const struct record_compilation *compiled = listing->row->compiled;
    const struct record_body *body = listing->row->body;
    if (!body && compiled->body)
        return "Its IL and machine code are missing from the recording.";
    if (!body && compiled->origin == ORIGIN_EARLIER && compiled->kind != KIND_METHOD)
        return "Its IL and machine code are unknown, because it was compiled before the attach.";
    if (compiled->flags & COMPILED_THUNK)
        return "It only passes a call on. The runtime wrote its IL, and does not show it.";
    if (!body && compiled->kind == KIND_METHOD && !(listing->features & FEATURE_ALL_CODE) &&
        compiled->status == STATUS_OK && !compiled->creator)
        return "The IL and machine code of an ordinary method are recorded only with --code.";
    if (!body && compiled->il_bytes > BODY_LARGEST_PART)
        return "Its IL is over the limit of 4 MiB, so neither that nor its code was recorded.";
    if (!body)
        return "Its IL and machine code could not be recorded.";
    if (listing->features & FEATURE_NO_STRINGS && name_is_of_regex(compiled->name))
        return "Its strings were withheld by --no-strings. So may be the numbers in its IL, which "
               "spell the pattern: they then read as 0.";
    if (!(body->flags & BODY_IL_ONLY))
        return listing->features & FEATURE_NO_STRINGS && listing->tokens.has_withheld
                   ? "Its strings were withheld by --no-strings."
                   : NULL;
    if (compiled->status == STATUS_UNFINISHED)
        return "Its tokens, locals and clauses are unknown, because the JIT had not finished.";
    if (compiled->kind == KIND_STUB)
        return "The tokens, locals and clauses of an IL stub are unknown.";
    return compiled->flags & COMPILED_CREATOR_IS_FIRST_USE || !(listing->features & FEATURE_HOOKS)
               ? "Its tokens, locals and clauses are unknown, because it was compiled without the "
                 "hooks."
               : "Its tokens, locals and clauses could not be recorded.";
}

const char *listing_hidden_il_note(const struct listing *listing)
{
    return listing->row->hides_il
               ? "Its pattern is left out, and so are its IL and machine code, which spell the "
                 "pattern. --with-strings includes them."
               : NULL;
}

const char *listing_code_note(const struct listing *listing, struct buffer *storage)
{
    const struct method_row *row = listing->row;
    if (row->hides_code)
        return "Its machine code is left out, since it may hold a string literal. "
               "--with-strings includes it.";
    if (!row->body || !row->compiled->address)
        return NULL;
    if (!row->body->code.size && row->compiled->code_bytes > BODY_LARGEST_PART)
        return "Its machine code is over the limit of 4 MiB, so it was not recorded.";
    if (!row->body->code.size)
        return listing->features & FEATURE_NO_STRINGS
                   ? "Its machine code was withheld by --no-strings, since it may hold a literal."
                   : "Its machine code could not be recorded.";
    disassembly_append_obstacle(listing->machine, storage);
    if (!listing->code_is_own)
        buffer_printf(storage,
                      "%sThis machine code is from an earlier compilation of the same body. The "
                      "addresses in it, and those that it lay at, are that one's.",
                      storage->size ? " " : "");
    return storage->size ? buffer_text(storage) : NULL;
}
