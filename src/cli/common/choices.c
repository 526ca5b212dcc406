#include "cli/common/choices.h"

#include "cli/common/message.h"

#include <strings.h>

const char *choices_at(const struct choices *choices, size_t index)
{
    if (choices->word_at)
        return choices->word_at(index);
    return index < choices->count ? choices->words[index] : NULL;
}

void choices_append(struct buffer *out, const struct choices *choices, const char *separator,
                    const char *last_separator)
{
    for (size_t i = 0; choices_at(choices, i); i++) {
        if (i)
            buffer_append_text(out, choices_at(choices, i + 1) ? separator : last_separator);
        buffer_append_text(out, choices_at(choices, i));
    }
}

bool choices_find(const struct choices *choices, const char *taker, const char *text,
                  unsigned *index)
{
    const char *word = NULL;
    for (*index = 0; (word = choices_at(choices, *index)); ++*index)
        if (strcasecmp(text, word) == 0)
            return true;
    struct buffer list = {0};
    choices_append(&list, choices, ", ", " or ");
    cli_warn("%s takes %s, not '%s'.", taker, buffer_text(&list), text);
    buffer_free(&list);
    return false;
}

struct word word_trim(const char *text, size_t size)
{
    for (; size && *text == ' '; size--)
        text++;
    while (size && text[size - 1] == ' ')
        size--;
    struct word word = {{0}};
    memcpy(word.text, text, size < sizeof word.text ? size : sizeof word.text - 1);
    return word;
}

struct word word_take(const char **list)
{
    const char *text = *list;
    size_t size = strcspn(text, ",");
    *list = text[size] ? text + size + 1 : NULL;
    return word_trim(text, size);
}
